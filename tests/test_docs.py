"""The examples in the manual run, and its lists are whole."""

import doctest
import re
import shlex
import shutil

import pytest
from support import ROOT

import gbs_dist
from gbs_dist.claims import CLAIMS
from gbs_dist.measures.catalog import MEASURES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The programs in the manual of 0.1.0, which must keep working. Never edit them.
FIRST_MANUAL = sorted((ROOT / "tests/data/first_manual").iterdir())


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(), re.DOTALL)


@pytest.fixture(scope="module")
def papers(tmp_path_factory):
    """Several pages run the papers' job. The later ones resume it from this folder."""
    return tmp_path_factory.mktemp("papers")


@pytest.mark.parametrize("page", PAGES + FIRST_MANUAL, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page, cli, papers, tmp_path, monkeypatch):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/papers").symlink_to(papers)
    shutil.copytree(ROOT / "jobs", tmp_path / "jobs")
    shutil.copytree(
        ROOT / "jobs/data", tmp_path / "tables", ignore=lambda _, names: set(names) - {"pump.csv"}
    )
    monkeypatch.chdir(tmp_path)
    assert doctest.testfile(str(page), module_relative=False).failed == 0
    for number, job in enumerate(blocks(page, "toml")):
        (tmp_path / "job.toml").write_text(job)
        assert cli("run", "job.toml", "--out", f"job{number}", "--workers", 0)[0] == 0
    for table in blocks(page, "csv"):
        (tmp_path / "table.csv").write_text(table)
        assert cli("analyze", "table.csv")[0] == 0
    for line in re.findall(r"^gbs-dist (.*)", "".join(blocks(page, "sh")), re.MULTILINE):
        words, _, target = line.partition(" > ")
        quicker = ["--workers", 0] * line.startswith("run")
        quicker += ["--time-limit", 0] * (line == "verify out/papers")  # test_claims.py searches
        status, out, error = cli(*shlex.split(words, comments=True), *quicker)
        assert status == 0, error
        (tmp_path / (target or "output")).write_text(out)
    for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
        assert (page.parent / target).exists()


def test_every_claim_measure_and_family_is_described():
    claims, definitions = (
        (ROOT / f"docs/{name}.md").read_text() for name in ("claims", "definitions")
    )
    assert [name for name in CLAIMS if f"`{name}`" not in claims] == []
    names = [*MEASURES, *(family.name for family in gbs_dist.families())]
    assert [name for name in names if f"`{name}" not in definitions] == []
