"""A recipe: the few lines of TOML that say which model to train, on what, and how."""

import tomllib
from collections.abc import Sequence
from pathlib import Path

from pydantic import (
    Field,
    PositiveFloat,
)

from dastur.errors import DasturError
from dastur.models.folder import Settings
from dastur.training.run import RecipeTable, TaggerRecipe, parse
from dastur.training.text.recipe import TextRecipe

RECIPES = Path(__file__).with_name("recipes")
FOR_USERS = ("fast", "accurate")


class CorpusEntry(RecipeTable):
    path: str
    tasks: list[str]
    """What to learn from it. `tree@perdt` is learned in a scheme of its own, and then dropped."""
    share: PositiveFloat = 1
    """How much of it each epoch sees."""
    vowelled: str | None = None
    """This treebank's text with vowel marks. Its ezafe is read from that and from its trees."""
    ezafe_from_trees: bool = False
    """Read this treebank's ezafe from its trees alone."""
    raw: bool = False
    """It is raw text in JSON Lines, and teaches the ezafe that its plurals spell."""
    types: list[str] = []
    """The types of name to learn from it, if not all."""
    renamed: int = 0
    """How many copies to add of each sentence that names a person, each with other names."""
    upos_only: bool = False
    """Its tags are in a like scheme. Learn their UPOS, where the first corpus does not differ."""


class Recipe(TaggerRecipe):
    name: str
    about: str = ""
    train: list[CorpusEntry] = []
    dev: list[CorpusEntry] = []
    fine_tuning: Settings = {}
    """The changes to the schedule when the training starts from a model."""
    misspelt: float = Field(0, ge=0, le=1)
    """The share of the training words that lose their half-spaces or their written ezafe."""
    text: TextRecipe | None = None


def recipe_groups() -> dict[str, list[str]]:
    """The names of the bundled recipes, under what each is for."""
    own, papers = (sorted(x.stem for x in RECIPES.glob(f"{y}*.toml")) for y in ("", "papers/"))
    return {
        "To train or fine-tune a model of your own": [*FOR_USERS],
        "The published systems": papers,
        "The steps that build the bundled models": [x for x in own if x not in FOR_USERS],
    }


def recipe_names() -> list[str]:
    return [name for names in recipe_groups().values() for name in names]


def read_recipe(name: str, changes: Sequence[str] = (), *, fine_tuning: bool = False) -> Recipe:
    """Read a bundled recipe or a TOML file, and apply changes such as `schedule.epochs=3`."""
    try:
        table = _read_table(name)
        if fine_tuning:
            table["schedule"] = table.get("schedule", {}) | table.get("fine_tuning", {})
        for change in changes:
            _apply(change, table)
    except ValueError as error:
        raise DasturError(f"Recipe {name}: {error}.") from None
    return parse(Recipe, table)


def _read_table(name: str) -> Settings:
    """A recipe that `extends` a bundled one takes from it the keys that it does not set."""
    path = next(RECIPES.rglob(f"{name}.toml")) if name in recipe_names() else Path(name)
    if not path.is_file():
        raise DasturError(
            f"There is no recipe {name}. Give a file, or {', '.join(recipe_names())}."
        )
    table = {"name": path.stem} | tomllib.loads(path.read_text("utf-8-sig"))
    if "extends" in table and table["extends"] not in recipe_names():
        raise ValueError(f"it can extend only {', '.join(recipe_names())}")
    return _read_table(table.pop("extends")) | table if "extends" in table else table


def _apply(change: str, table: Settings) -> None:
    keys, equals, value = change.partition("=")
    *parents, last = keys.strip().split(".")
    for key in parents:
        table = table.setdefault(key, {})
        if not isinstance(table, dict):
            raise ValueError(f"{key} has no settings of its own")
    if not equals:
        raise ValueError(f"write {change} as KEY=VALUE")
    try:
        table[last] = tomllib.loads(f"value = {value}")["value"]
    except tomllib.TOMLDecodeError:
        table[last] = value
