"""Kept until `dastur tag` calls `draw_page`."""

from typing import Any

from dastur.models.drawing import draw_page


def render_page(_: str, samples: Any) -> str:
    return draw_page(samples)
