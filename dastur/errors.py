"""The error for anything that a user can put right."""

import re
from importlib.util import find_spec

# What could break a line, command a terminal, reorder the words around it, or fail to encode.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class DasturError(Exception):
    """Names the place, the cause and the cure in one line, which is shown without a traceback."""

    def __str__(self) -> str:
        return escaped(super().__str__())


def escaped(text: str) -> str:
    """Text that may hold names from users' files, as one line that is safe to log or print."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


# The libraries that a plain install leaves out, as they take gigabytes.
TORCH_EXTRA = ("torch", "transformers", "onnxscript")


def has_torch() -> bool:
    """Whether the [torch] extra is installed. Nothing is imported."""
    return all(map(find_spec, TORCH_EXTRA))


def require_torch(purpose: str) -> None:
    """Call before the first import of torch, with what needs it, such as "GloVe"."""
    if not has_torch():
        raise DasturError(
            f"{purpose} needs dastur's [torch] extra. Install dastur again with it, as in a clone: "
            "pip install '.[torch]'"
        )
