"""The shape that every job has, apart from where it runs.

    plan -> tasks in parallel -> gather -> tasks in parallel -> ... -> commit

Each phase is a plain function whose first argument is the job. A runner may cut any of them off,
or run it twice. `local.py` runs the phases on this machine, and `graph.py` turns them into a Beam
graph.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple


class Parallel(NamedTuple):
    """All workers share the tasks, and call `work(job, task)` for each.

    Attributes:
        size: A task's bytes, where they are known.
    """

    name: str
    work: Callable[[Any, Any], Any]
    size: Callable[[Any], int] | None = None


class Gather(NamedTuple):
    """One process calls `gather(job, state, results)` for the next state and the next tasks."""

    name: str
    gather: Callable[[Any, Any, list[Any]], tuple[Any, list[Any]]]


class Phases(NamedTuple):
    """`plan(job)` gives the first state and tasks, and `commit(job, state)` the job's outcome."""

    plan: Callable[[Any], tuple[Any, list[Any]]]
    between: Sequence[Parallel | Gather]
    commit: Callable[[Any, Any], Any]
