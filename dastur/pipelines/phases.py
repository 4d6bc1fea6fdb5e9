"""The shape that every job has, apart from where it runs.

    plan -> tasks in parallel -> gather -> tasks in parallel -> ... -> commit

Each phase is a plain function whose first argument is the job. A runner may cut any of them off,
or run it twice. `local.py` runs the phases on this machine, and `graph.py` turns them into a Beam
graph.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

Job = TypeVar("Job")
State = TypeVar("State")
Item = TypeVar("Item")
Next = TypeVar("Next")
Result = TypeVar("Result")


class Parallel(NamedTuple, Generic[Job, Item, Result]):
    """All workers share the tasks, and call `work` for each. `size` gives a task's bytes."""

    name: str
    work: Callable[[Job, Item], Result]
    size: Callable[[Item], int] | None = None


class Gather(NamedTuple):
    """One process calls `gather(job, state, results)` for the next state and the next tasks."""

    name: str
    gather: Callable[[Any, Any, list[Any]], tuple[Any, list[Any]]]


class Phases(NamedTuple, Generic[Job, Result]):
    """A whole job, as `Planned` puts it together, whose commit gives a `Result`."""

    plan: Callable[[Job], tuple[Any, list[Any]]]
    between: Sequence[Parallel[Job, Any, Any] | Gather]
    commit: Callable[[Job, Any], Result]


@dataclass(frozen=True)
class Planned(Generic[Job, State, Item]):
    """The first phases of a job, which give a state and items. Each next one must take those."""

    plan: Callable[[Job], tuple[State, list[Item]]]
    between: Sequence[Parallel[Job, Any, Any] | Gather] = ()

    def share(self, phase: Parallel[Job, Item, Result]) -> "Planned[Job, State, Result]":
        return self._then(phase)

    def gather(
        self, name: str, gather: Callable[[Job, State, list[Item]], tuple[Next, list[Result]]]
    ) -> "Planned[Job, Next, Result]":
        return self._then(Gather(name, gather))

    def commit(self, commit: Callable[[Job, State], Result]) -> Phases[Job, Result]:
        return Phases(self.plan, self.between, commit)

    def _then(self, phase: Parallel[Job, Any, Any] | Gather) -> "Planned[Job, Any, Any]":
        return Planned(self.plan, [*self.between, phase])
