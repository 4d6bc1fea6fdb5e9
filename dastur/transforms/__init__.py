"""The PTransforms that dastur's jobs and its users' pipelines compose."""

from typing import TYPE_CHECKING, Any

from dastur.storage.records import RawDocument as Document
from dastur.storage.records import Reject

if TYPE_CHECKING:
    from dastur.transforms.annotate import Annotate

__all__ = ["Annotate", "Document", "Reject"]


def __getattr__(name: str) -> Any:
    # Beam takes a second to import, and a local run does without it.
    if name == "Annotate":
        from dastur.transforms.annotate import Annotate

        return Annotate
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
