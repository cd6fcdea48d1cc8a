"""What runs for a project between calls: its workers, on a system that has them, and its background hooks."""

from hookline.base import system
from hookline.base.quick_typing import Any

if system.CAN_FORK:
    from hookline.runtime import worker_pool
else:
    from hookline.runtime import spawned_jobs


def workers(project_dir: str) -> list[dict[str, Any]]:
    return worker_pool.status(project_dir) if system.CAN_FORK else []


def stop_workers(project_dir: str) -> int:
    """Returns how many there were."""
    return worker_pool.stop_workers(project_dir) if system.CAN_FORK else 0


def stop(project_dir: str) -> int:
    """Stop the workers and the background hooks, and return how many workers there were."""
    if system.CAN_FORK:
        return worker_pool.stop(project_dir)
    spawned_jobs.stop(project_dir)
    return 0
