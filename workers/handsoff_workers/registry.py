"""The three kinds of duty: one that runs in each workspace, a job, and a job on a schedule."""

import pkgutil
from collections.abc import Callable, Coroutine
from importlib import import_module
from typing import Any, TypeVar

from arq import cron, func
from arq.cron import CronJob
from arq.worker import Function

from handsoff_workers import duties
from handsoff_workers.server import Server

Duty = Callable[[Server, str], Coroutine[Any, Any, None]]
Job = TypeVar("Job", bound=Callable[..., Coroutine[Any, Any, Any]])

DUTIES: list[Duty] = []
JOBS: list[Function] = []
SCHEDULED: list[CronJob] = []


def in_each_workspace(duty: Duty) -> Duty:
    """Runs `duty(server, workspace)` in every worker, and again if it ends."""
    DUTIES.append(duty)
    return duty


def job(**options: Any) -> Callable[[Job], Job]:
    """For `server.jobs.enqueue_job(NAME, ...)`. The options are those of `arq.func`."""

    def register(function: Job) -> Job:
        JOBS.append(func(function, name=function.__name__, **options))
        return function

    return register


def scheduled(**when: Any) -> Callable[[Job], Job]:
    """Runs in one of the workers. The options are those of `arq.cron`."""

    def register(function: Job) -> Job:
        SCHEDULED.append(cron(function, name=f"handsoff:{function.__name__}", **when))
        return function

    return register


def load() -> None:
    for module in pkgutil.iter_modules(duties.__path__):
        import_module(f"{duties.__name__}.{module.name}")
