"""Starting or joining Ray, in a process that is ours alone."""

from __future__ import annotations

from pathlib import Path
from typing import Any
from unittest import mock

import ray

_OBJECT_STORE_BYTES = 200 << 20
_QUIET = {"logging_level": "ERROR", "log_to_driver": False}


def start_private(folder: str, cpus: int, memory: int | None = None) -> None:
    """Needs the settings of `host.private_environment`, made before Ray was imported.

    `memory` is the bytes that Ray may promise to actors, in place of its own estimate.
    """
    from ray._private.node import Node  # noqa: PLC0415

    # The API server asks cloud metadata addresses where it runs, and no setting stops that.
    with mock.patch.object(Node, "start_api_server"):
        ray.init(
            address="local",
            num_cpus=cpus,
            num_gpus=0,
            include_dashboard=False,
            object_store_memory=_OBJECT_STORE_BYTES,
            _memory=memory,
            _temp_dir=folder,
            **_QUIET,
        )


def join(address: str, runtime_env: dict[str, Any] | None) -> None:
    ray.init(address=address, runtime_env=runtime_env, **_QUIET)


def logs_folder() -> Path:
    """This node's folder of logs, whose files the dashboard serves."""
    context = ray.get_runtime_context()
    return Path(context.get_temp_dir(), context.get_session_name(), "logs")
