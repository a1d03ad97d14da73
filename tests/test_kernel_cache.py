"""The cache of compiled kernels, on a copy of the package with one small kernel more."""

import os
import shutil
import subprocess
import sys

import pytest
from support import ROOT

CALLER = """
from gbs_dist.engine.jit import kernel
from gbs_dist.engine.deep.callee import value
@kernel
def call(x):
    return x + value()
"""
CALLEE = "from gbs_dist.engine.jit import inline\n@inline\ndef value():\n    return {}\n"
RUN = """
from gbs_dist.engine.kernel_cache import on_compile
from gbs_dist.engine.caller import call
with on_compile(lambda: print("compiled", end=" ")):
    print(call(0), end="")
"""


@pytest.fixture
def run(tmp_path):
    engine = shutil.copytree(ROOT / "gbs_dist", tmp_path / "gbs_dist") / "engine"
    (engine / "deep").mkdir()
    (engine / "caller.py").write_text(CALLER)
    (engine / "deep/callee.py").write_text(CALLEE.format(1))

    def run(before=""):
        places = {"GBS_DIST_CACHE": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)}
        line = [sys.executable, "-B", "-c", before + RUN]
        return subprocess.check_output(line, cwd=tmp_path, env=os.environ | places, text=True)

    return run


def test_an_edit_to_a_callee_in_any_folder_renews_it(run, tmp_path):
    assert (run(), run()) == ("compiled 1", "1")
    (tmp_path / "gbs_dist/engine/deep/callee.py").write_text(CALLEE.format(2))
    assert run() == "compiled 2"


@pytest.mark.parametrize("keep", [0, 500])
def test_a_damaged_file_is_compiled_again(run, tmp_path, keep):
    run()
    for path in tmp_path.glob("cache/*/*"):
        path.write_bytes(path.read_bytes()[:keep])
    assert (run(), run()) == ("compiled 1", "1")


REFUSING = "import errno, {0}\ndef refuse(*_, **__): raise OSError(errno.{2}, '')\n{1} = refuse"


def test_a_read_only_cache_is_read_and_an_empty_one_leaves_nothing_behind(run, tmp_path):
    read_only = REFUSING.format("tempfile", "tempfile.TemporaryFile", "EROFS")
    assert run(read_only) == run(read_only) == run() == "compiled 1"
    assert run(read_only) == "1" and not list(tmp_path.glob("gbs_dist-*"))


def test_it_needs_no_locks_and_no_free_space(run):
    assert run(REFUSING.format("pathlib", "pathlib.Path.write_bytes", "ENOSPC")) == "compiled 1"
    assert (run(REFUSING.format("fcntl", "fcntl.flock", "ENOLCK")), run()) == ("compiled 1", "1")
