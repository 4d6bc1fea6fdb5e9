"""The PTransform for a user's own pipeline, and what goes into it and is set aside by it."""

from dastur.storage.records import RawDocument, Reject
from dastur.transforms.annotate import Annotate

__all__ = ["Annotate", "RawDocument", "Reject"]
