"""The shape that every job has, apart from where it runs.

    plan -> tasks in parallel -> gather -> tasks in parallel -> ... -> commit

Each phase is a plain function whose first argument is the job. A runner may cut any of them off,
or run it twice. A job chains its phases once, on a `Phases`. That of `local.py` runs each on this
machine, and that of `graph.py` adds each to a Beam graph.
"""

import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from dastur.models.labelling import ModelSpec
from dastur.storage.inputs.options import ReadOptions


@dataclass(frozen=True, kw_only=True)
class TextJob:
    """The options of any job over raw text. It holds no listing, so it stays small in a graph."""

    inputs: tuple[str, ...]
    spec: ModelSpec = field(default_factory=ModelSpec)
    read_options: ReadOptions = field(default_factory=ReadOptions)
    workers: int | None = None
    max_rejected: float = 0.001
    allow_empty: bool = False
    run: str = field(default_factory=lambda: secrets.token_hex(6))


Job = TypeVar("Job", bound=TextJob)
State = TypeVar("State")
Item = TypeVar("Item")
Next = TypeVar("Next")
Result = TypeVar("Result")

Work = Callable[[Job, Item], Result]
Gather = Callable[[Job, State, list[Item]], tuple[Next, list[Result]]]
Size = Callable[[Item], int] | None


class Phases(ABC, Generic[Job, State, Item]):
    """A job's phases so far, which have given a state and items. The next one must take those."""

    @abstractmethod
    def share(
        self, name: str, work: Work[Job, Item, Result], size: Size[Item] = None
    ) -> "Phases[Job, State, Result]":
        """All workers share the items, and call `work` for each. `size` gives an item's bytes."""

    @abstractmethod
    def gather(
        self, name: str, gather: Gather[Job, State, Item, Next, Result]
    ) -> "Phases[Job, Next, Result]":
        """One process turns the state and all the items into the next state and items."""
