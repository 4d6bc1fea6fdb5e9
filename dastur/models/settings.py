"""Tables of settings, as a recipe gives them and a model keeps them."""

from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from dastur.errors import DasturError

Settings = dict[str, Any]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


T = TypeVar("T", bound=BaseModel)


def parse(kind: type[T], settings: Settings) -> T:
    """Check one of a recipe's tables."""
    try:
        return kind.model_validate(settings)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise DasturError(f"The recipe's {place} is wrong: {first['msg']}.") from None
