"""Training a network: the loop, calibration and export to ONNX."""

from dastur.errors import require_torch

require_torch("Training a network")
