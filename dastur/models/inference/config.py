"""The description of a network, as a recipe gives it and a model keeps it."""

from dataclasses import dataclass, field

from dastur.errors import DasturError
from dastur.models.folder import Settings
from dastur.models.inference.windows import Windows
from dastur.text.words import Column, Words

GRAPH = "graphs."
"""What the name of a saved array starts with, if it holds the bytes of an exported graph."""

Labels = dict[str, tuple[str, list]]
"""Each task's layer and its possible labels."""


@dataclass(frozen=True, kw_only=True)
class NetworkConfig:
    """The `model` table of a recipe. Each block's settings start with its `kind`."""

    words: dict[str, Settings] = field(default_factory=dict)
    width: int | None = None
    """If set, the word vectors are projected to this width."""
    encoder: Settings | None = None
    """A pretrained encoder, whose vector for each word is added to the word's own."""
    inputs: dict[str, Settings] = field(default_factory=dict)
    context: Settings
    heads: dict[str, Settings] = field(default_factory=dict)
    window: int = 160
    """A longer sentence is read in windows."""
    margin: int = 0
    exported: bool = False
    """Whether to save it as quantised ONNX graphs too, which a CPU runs faster, without torch."""

    def __post_init__(self) -> None:
        if self.window < 1 or (self.width is not None and self.width < 1):
            raise DasturError("The recipe's window and width must be above 0.")

    def windows(self, words: Words) -> Windows:
        return Windows.over(words.offsets, self.window, self.margin)

    def columns(self, words: Words) -> list[Column]:
        """What the network reads: the words, and then each input layer."""
        return [words.column, *(words.layers[layer] for layer in self.inputs)]
