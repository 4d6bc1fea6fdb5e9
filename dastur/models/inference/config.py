"""The description of a network, as a recipe gives it and a model keeps it."""

from pydantic import BaseModel, PositiveInt

from dastur.models.inference.windows import Windows
from dastur.models.settings import Settings
from dastur.text.words import Column, Words

GRAPH = "graphs."
"""What the name of a saved array starts with, if it holds the bytes of an exported graph."""

Labels = dict[str, tuple[str, list]]
"""Each task's layer and its possible labels."""


class NetworkConfig(BaseModel, extra="forbid"):
    """The `model` table of a recipe. Each part's settings start with its `kind`."""

    words: dict[str, Settings] = {}
    width: PositiveInt | None = None
    """If set, the word vectors are projected to this width."""
    encoder: Settings | None = None
    """A frozen encoder, whose vector for each word is added to the word's own."""
    inputs: dict[str, Settings] = {}
    context: Settings
    heads: dict[str, Settings] = {}
    window: PositiveInt = 160
    """A longer sentence is read in windows."""
    margin: int = 0
    exported: bool = False
    """Whether to save it as graphs in integers too, which a CPU runs faster and without torch."""

    def windows(self, words: Words) -> Windows:
        return Windows.over(words.offsets, self.window, self.margin)

    def columns(self, words: Words) -> list[Column]:
        """What the network reads: the words, and then each input layer."""
        return [words.column, *(words.layers[layer] for layer in self.inputs)]
