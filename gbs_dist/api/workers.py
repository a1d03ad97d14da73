"""From a caller's options to workers that are ready to search."""

from collections.abc import Callable
from functools import partial

from gbs_dist.engine.jit import on_compile
from gbs_dist.output.terminal.progress import Progress
from gbs_dist.runtime.driver import Staffing
from gbs_dist.runtime.worker import Setup
from gbs_dist.studies.settings import search_bytes

_COMPILING = "Compiling the kernels. This happens once, and takes up to a minute."


def prepare(load: Callable[[], None], memory: int, staffing: Staffing, display: Progress) -> Setup:
    """Compile here, where it can be announced, so that local workers find the kernels on disk."""
    setup = Setup(search_bytes(memory), load)
    if staffing.cluster is None:
        with on_compile(partial(display.note, _COMPILING)):
            setup.prepare()
    return setup
