"""A linear layer with integer weights, which a CPU multiplies about twice as fast as floats."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

# Seven bits, as a CPU without VNNI adds two products of bytes in 16.
LARGEST_WEIGHT = 63
_ZERO = 128


def input_spread(rows: Tensor) -> Tensor:
    """The centre and the range of each feature, in a sample of a layer's input."""
    centres = rows.mean(dim=0)
    return torch.stack([centres, (rows - centres).abs().amax(dim=0).clamp(min=0.1)])


class QuantisedLinear(nn.Module):
    """Each row of the input is rounded to its own scale, so rows do not affect one another."""

    weight: Tensor
    scales: Tensor
    bias: Tensor
    gains: Tensor
    shifts: Tensor

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.register_buffer("weight", torch.zeros(outputs, inputs, dtype=torch.int8))
        sizes = {"scales": outputs, "bias": outputs, "gains": inputs, "shifts": inputs}
        for name, size in sizes.items():
            self.register_buffer(name, torch.zeros(size))
        self._packed: Any = None

    @staticmethod
    def weights_like(linear: nn.Linear, spread: Tensor) -> dict[str, Tensor]:
        """A few features of a transformer dwarf the rest, so the weights take half their size.

        After Xiao et al. 2023 (SmoothQuant). `spread` is the layer's `input_spread`.
        """
        centres, ranges = spread
        gains = (linear.weight.abs().amax(dim=0) / ranges).sqrt().clamp(min=1e-3)
        weight = linear.weight / gains
        scales = weight.abs().amax(dim=1).clamp(min=1e-3) / LARGEST_WEIGHT
        return {
            "weight": (weight / scales[:, None]).round().to(torch.int8),
            "scales": scales,
            "bias": linear(centres),
            "gains": gains,
            "shifts": -centres * gains,
        }

    def forward(self, states: Tensor) -> Tensor:
        rows = torch.addcmul(self.shifts, states, self.gains).flatten(0, -2)
        if rows.is_cpu and torch.backends.cpu.get_cpu_capability().startswith("AVX"):
            product = self._in_integers(rows.float()).to(states.dtype)
        else:
            product = functional.linear(rows, self.weight * self.scales[:, None], self.bias)
        return product.unflatten(0, states.shape[:-1])

    def _in_integers(self, rows: Tensor) -> Tensor:
        if self._packed is None:
            packed = torch.ops.onednn.qlinear_prepack(self.weight, None)
            zeros = torch.zeros(len(self.scales), dtype=torch.long)
            self._packed = packed, self.scales.float(), zeros
        scales = rows.abs().amax(dim=1, keepdim=True).clamp_(min=1e-9) / (_ZERO - 1)
        rounded = torch.addcdiv(torch.tensor(_ZERO + 0.5), rows, scales).to(torch.uint8)
        product = torch.ops.onednn.qlinear_pointwise(
            rounded, 1.0, _ZERO, *self._packed, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self.bias, product, scales, out=product)
