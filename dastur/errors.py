"""The error for anything that a user can put right."""

from importlib.util import find_spec


class DasturError(Exception):
    """Names the place, the cause and the cure in one line, which is shown without a traceback."""


# The libraries that a plain install leaves out, as they take gigabytes.
TORCH_EXTRA = ("torch", "transformers", "onnxscript")


def has_torch() -> bool:
    """Whether the [torch] extra is installed. Nothing is imported."""
    return all(map(find_spec, TORCH_EXTRA))


def require_torch(purpose: str) -> None:
    """Call before the first import of torch, with what needs it, such as "GloVe"."""
    if not has_torch():
        raise DasturError(
            f"{purpose} needs dastur's [torch] extra. In a clone, run: pip install '.[torch]'"
        )
