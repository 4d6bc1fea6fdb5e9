"""Stand-ins for torch's layers during export, which ask for ONNX Runtime's integer kernels.

An input is rounded to a scale that is fixed in advance. A scale taken from the batch would make a
sentence's labels depend on its neighbours.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from dastur.models.neural.contexts import BiLstmLayer
from dastur.models.neural.pretrained.quantisation import LARGEST_WEIGHT

# Where ONNX has torch's input, forget, cell and output gates.
GATE_ORDER = [0, 3, 1, 2]
# A gate with this bias is wide open.
SATURATING = 20.0


class LinearKernel(nn.Module):
    def __init__(self, linear: nn.Linear, lowest: float, highest: float) -> None:
        super().__init__()
        self.size, scale = linear.out_features, (highest - lowest) / 255
        weight, scales = _rounded(linear.weight.T)
        self.weight, self.scales, self.bias = map(nn.Buffer, (weight, scales, linear.bias.detach()))
        self.scale = nn.Buffer(torch.tensor(scale))
        self.zero = nn.Buffer(torch.tensor(round(-lowest / scale), dtype=torch.uint8))

    def forward(self, states: Tensor) -> Tensor:
        rounded = torch.onnx.ops.symbolic(
            "QuantizeLinear", (states, self.scale, self.zero), dtype=torch.uint8, shape=states.shape
        )
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (rounded, self.weight, self.scale, self.scales, self.zero, None, self.bias),
            dtype=torch.float32,
            shape=(*states.shape[:-1], self.size),
            version=1,
        )


class LstmKernel(nn.Module):
    """This kernel rounds to the range of its whole batch, so two more features pin that range.

    In the input they are constants. In the state they are units with every gate open, whose cells
    move by 1 and -1 at each scale, which no real unit can outrun. No weight reads them.
    """

    def __init__(self, layer: BiLstmLayer, lowest: float, highest: float) -> None:
        super().__init__()
        self.size, self.range = layer.forwards.hidden_size, (lowest, highest)
        inputs, states, biases = map(
            torch.stack, zip(*map(_with_pins, (layer.forwards, layer.backwards)), strict=True)
        )
        self.inputs, self.input_scales = map(nn.Buffer, _rounded(inputs))
        self.states, self.state_scales = map(nn.Buffer, _rounded(states))
        self.zeros = nn.Buffer(torch.zeros(biases.shape, dtype=torch.int8))
        self.biases = nn.Buffer(functional.pad(biases, (0, biases.shape[1])))
        self.pins = nn.Buffer(torch.tensor(self.range))

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        rows, columns, _ = states.shape
        pinned = torch.cat([states.clamp(*self.range), self.pins.expand(rows, columns, 2)], dim=-1)
        weights = self.inputs, self.states, self.biases
        scales = self.input_scales, self.zeros, self.state_scales, self.zeros
        read = torch.onnx.ops.symbolic(
            "com.microsoft::DynamicQuantizeLSTM",
            (pinned.transpose(0, 1), *weights, lengths.int(), None, None, None, *scales),
            {"direction": "bidirectional", "hidden_size": self.size + 2},
            dtype=torch.float32,
            shape=(columns, 2, rows, self.size + 2),
            version=1,
        )
        return read[..., : self.size].permute(2, 0, 1, 3).flatten(2)


def _with_pins(lstm: nn.LSTM) -> tuple[Tensor, Tensor, Tensor]:
    """The weights for the input, those for the state, and the biases, as ONNX lays them out."""
    inputs, states, *biases = (x.unflatten(0, (4, -1))[GATE_ORDER] for x in lstm.parameters())
    pins = SATURATING * torch.tensor([[1, 1], [1, 1], [1, 1], [1, -1]])
    inputs, states = (functional.pad(x, (0, 2, 0, 2)).flatten(0, 1).T for x in (inputs, states))
    return inputs, states, torch.cat([biases[0] + biases[1], pins], dim=1).flatten()


def _rounded(weights: Tensor) -> tuple[Tensor, Tensor]:
    """Integers, and a scale for each output."""
    scales = weights.abs().amax(dim=-2, keepdim=True).clamp(min=1e-6) / LARGEST_WEIGHT
    return (weights / scales).round().to(torch.int8).contiguous(), scales.squeeze(-2)
