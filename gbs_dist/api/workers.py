"""From a caller's options to workers that are ready to search."""

from collections.abc import Callable

from gbs_dist.jobs.settings import search_bytes
from gbs_dist.measures.loading import announcing
from gbs_dist.output.terminal.progress import Progress
from gbs_dist.runtime.driver import Staffing
from gbs_dist.runtime.worker import Setup


def prepare(load: Callable[[], None], memory: int, staffing: Staffing, display: Progress) -> Setup:
    """Compile here, where it can be announced, so that local workers find the kernels on disk."""
    setup = Setup(search_bytes(memory), load, whole_memory=int(memory) << 20)
    if staffing.cluster is None:
        announcing(load, display.note)
    return setup
