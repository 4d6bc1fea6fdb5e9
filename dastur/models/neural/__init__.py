"""Neural taggers: shared blocks, and one network that joins them."""

from dastur.errors import require_torch

require_torch("This model")
