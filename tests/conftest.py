import os
import signal

import pytest
from hypothesis import settings

from gbs_dist.cli.main import main

# These start a real head, so test_cluster.py runs them in a network namespace of their own.
collect_ignore = [] if os.environ.get("SEALED") else ["sealed"]

# A shell starts a background job with Ctrl-C ignored, which our processes would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command in this process. Returns its status, standard output and standard error."""

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["gbs-dist", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run
