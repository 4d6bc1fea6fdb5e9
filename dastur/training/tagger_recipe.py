"""The settings of one tagger's training, and how a recipe's tables are checked."""

from typing import Literal, TypeVar

from pydantic import BaseModel, ConfigDict, PositiveFloat, PositiveInt, TypeAdapter, ValidationError

from dastur.errors import DasturError
from dastur.models.settings import Settings

T = TypeVar("T")


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Schedule(Table):
    epochs: PositiveInt = 10
    patience: PositiveInt | None = None
    """Stop after this many epochs with no gain on dev."""
    batch_words: PositiveInt = 1000
    learning_rate: PositiveFloat = 1e-3
    weight_decay: float = 0.01
    label_rate: PositiveFloat = 1
    """The learning rate of the weights that score each label, as a multiple of the others'."""
    hold_old_labels: bool = True
    """Whether fine-tuning leaves those weights alone for the labels that the model has."""


class TaggerRecipe(Table):
    kind: Literal["neural", "mle", "crf", "hmm"] = "neural"
    tasks: list[str] = ["pos"]
    inputs: list[str] = []
    """Layers that the tagger reads beside the words."""
    seed: int = 0
    model: Settings = {}
    schedule: Schedule = Schedule()


def parse(kind: type[T], settings: Settings) -> T:
    """Check one of a recipe's tables."""
    try:
        return TypeAdapter(kind).validate_python(settings, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise DasturError(f"The recipe's {place} is wrong: {first['msg']}.") from None
