"""Processors that each need some layers and give others, run only as far as is asked."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from types import MappingProxyType

from dastur.errors import DasturError
from dastur.text.words import Column, Words

Labeller = Callable[[Words], Mapping[str, Column]]
Corrections = Mapping[str, Callable[[Column], Column]]
NO_CORRECTIONS: Corrections = MappingProxyType({})


@dataclass(frozen=True, eq=False)
class Processor:
    needs: Sequence[str]
    gives: Sequence[str]
    load: Callable[[Collection[str]], Labeller]
    """Given the layers that are wanted of the processor."""


class ProcessorChain:
    """The processors that give some layers, loaded and in order."""

    def __init__(self, processors: Iterable[Processor], layers: Collection[str]) -> None:
        givers = {layer: processor for processor in processors for layer in processor.gives}
        wanted: dict[Processor, set[str]] = {}
        pending = list(layers)
        while pending:
            layer = pending.pop()
            if layer not in givers:
                raise DasturError(f"No model gives the layer {layer!r}.")
            if givers[layer] not in wanted:
                pending.extend(givers[layer].needs)
            wanted.setdefault(givers[layer], set()).add(layer)
        order = TopologicalSorter(
            {processor: [givers[need] for need in processor.needs] for processor in wanted}
        )
        self._processors = [
            (processor.load(wanted[processor]), wanted[processor])
            for processor in order.static_order()
        ]

    def __call__(self, words: Words, corrections: Corrections = NO_CORRECTIONS) -> Words:
        """A layer is corrected as soon as it is given, so later processors build on that."""
        for labeller, layers in self._processors:
            columns = dict(labeller(words))
            for layer in layers.intersection(corrections):
                columns[layer] = corrections[layer](columns[layer])
            words = words.with_layers({layer: columns[layer] for layer in layers})
        return words
