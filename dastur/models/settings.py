"""A table of settings, as a recipe gives it and a model keeps it."""

from typing import Any

Settings = dict[str, Any]
