"""A Hugging Face encoder in a network: fine-tuned as its context, or beneath that context."""

import hashlib
import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoConfig

from dastur.errors import DasturError
from dastur.models.device import Place
from dastur.models.folder import Settings
from dastur.models.neural.batches import TensorBatch
from dastur.models.neural.blocks import Block, Prepared
from dastur.models.neural.contexts import Widths
from dastur.models.neural.pretrained.quantisation import QuantisedLinear
from dastur.models.neural.pretrained.transformer import (
    ENCODER_FOLDER,
    LAYER,
    PIECES_A_WORD,
    Transformer,
    described,
    load_pretrained,
)
from dastur.text.letters import KASRA
from dastur.text.words import Words

# What tells a copy of the encoder that our recipes name.
CHECKSUMS = {
    "FacebookAI/xlm-roberta-base@e73636d4f797dec63c3081bb6ed5c7b0bb3f2089": "b86646e66bf9bc13"
}

log = logging.getLogger(__name__)


class Encoder(Block):
    """A word is read from its first piece. An input ezafe is written as a kasra."""

    def __init__(self, widths: Widths, transformer: Settings, frozen_layers: int) -> None:
        super().__init__()
        self.transformer, self.marks_ezafe = Transformer.empty(**transformer), widths.inputs > 0
        self.size = self.transformer.size
        for name, weights in self.transformer.named_parameters():
            layer = LAYER.search(name)
            weights.requires_grad_(int(layer[1]) >= frozen_layers if layer else "embed" not in name)

    @classmethod
    def prepare(
        cls, corpora: Sequence[Words], *, name: str, dropout: float, frozen_share: float
    ) -> Prepared:
        """The embeddings, and that share of the layers from the bottom, are not trained."""
        transformer, weights = Transformer.pretrained(name, dropout)
        layers = AutoConfig.for_model(**transformer["config"]).num_hidden_layers
        settings = {"transformer": transformer, "frozen_layers": round(frozen_share * layers)}
        return settings, {f"transformer.{key}": value for key, value in weights.items()}

    def forward(self, _: Tensor, batch: TensorBatch) -> Tensor:
        sentences = batch.sentences()
        if self.marks_ezafe:
            ezafes = batch.sentences(batch.words.layers["ezafe"])
            sentences = [
                tuple(word + KASRA * ezafe for word, ezafe in zip(*pair, strict=True))
                for pair in zip(sentences, ezafes, strict=True)
            ]
        return batch.in_rows(self.transformer(sentences, layers=1, pieces=1))


class FrozenEncoder(Block):
    """The lower layers of an encoder, quantised. A word is the mean of its pieces.

    Training reads each sentence once and caches its vectors, so that later epochs are cheap.
    """

    centres: Tensor
    spreads: Tensor

    def __init__(self, width: int, transformer: Settings, mixed: int, dropout: float) -> None:
        super().__init__()
        self.size, self.mixed, self.dropout = width, mixed, dropout
        self.transformer = Transformer.empty(**transformer).requires_grad_(False)
        for name, linear in self.transformer.linears().items():
            quantised = QuantisedLinear(linear.in_features, linear.out_features)
            self.transformer.set_submodule(name, quantised)
        self.register_buffer("centres", torch.zeros(self.transformer.size))
        self.register_buffer("spreads", torch.ones(self.transformer.size))
        self.project = nn.Linear(self.transformer.size, width)
        self.cached: dict[tuple[str, ...], Tensor] | None = None

    @classmethod
    @torch.no_grad()
    def prepare(
        cls, corpora: Sequence[Words], *, name: str, kept_share: float, mixed: int, dropout: float
    ) -> Prepared:
        """Keep that share of the layers from the bottom, and average the top `mixed` of those."""
        settings, weights = Transformer.pretrained(name, dropout=0)
        config = AutoConfig.for_model(**settings["config"])
        config.num_hidden_layers = max(1, round(kept_share * config.num_hidden_layers))
        settings["config"] = config.to_dict()
        transformer = Transformer.empty(**settings).eval()
        transformer.load_state_dict(weights, strict=False)
        vectors, spreads = transformer.survey(corpora[0], mixed)
        weights = transformer.state_dict(prefix="transformer.")
        for path, linear in transformer.linears().items():
            quantised = QuantisedLinear.weights_like(linear, spreads[path])
            weights |= {f"transformer.{path}.{key}": value for key, value in quantised.items()}
        weights |= {"centres": vectors.mean(dim=0), "spreads": vectors.std(dim=0).clamp(min=1e-3)}
        return {"transformer": settings, "mixed": mixed, "dropout": dropout}, weights

    def forward(self, batch: TensorBatch) -> Tensor:
        if self.training and self.cached is None:
            self.cached = {}
        known = {} if self.cached is None else self.cached
        sentences, weight = batch.sentences(), self.project.weight
        # Training's mixed precision cannot take the float16 that vectors are cached in.
        with torch.autocast(weight.device.type, enabled=False):
            if new := [*dict.fromkeys(words for words in sentences if words not in known)]:
                known.update(zip(new, self._encode(new).split([*map(len, new)]), strict=True))
            vectors = torch.cat([known[words] for words in sentences]).to(weight.dtype)
        return self.project(self.dropped(batch.in_rows(vectors)))

    @torch.no_grad()
    def _encode(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        vectors = self.transformer(sentences, self.mixed, PIECES_A_WORD)
        return ((vectors - self.centres) / self.spreads).half()


class Adapter(nn.Module):
    """A low-rank change to one linear layer (LoRA, Hu et al. 2022)."""

    spread: Tensor

    def __init__(self, linear: nn.Linear, rank: int) -> None:
        super().__init__()
        self.down = nn.Linear(linear.in_features, rank, bias=False)
        self.up = nn.Parameter(torch.zeros(rank, linear.out_features))
        self.register_buffer("spread", torch.ones(2, linear.in_features))
        # With this scale, one learning rate suits every rank (Kalajdzievski 2023).
        self.scale = 2 / rank**0.5
        self._hook = linear.register_forward_hook(lambda _, given, output: self(given[0], output))

    def forward(self, states: Tensor, output: Tensor) -> Tensor:
        low = self.down(states).flatten(0, -2)
        return torch.addmm(output.flatten(0, -2), low, self.up, alpha=self.scale).view_as(output)

    def merge_into(self, linear: nn.Linear) -> None:
        self._hook.remove()
        linear.weight.data = linear.weight + self.scale * self.up.T @ self.down.weight


class AdaptedEncoder(Block):
    """The lower layers of an encoder. A word is the mean of its pieces in the top `mixed`.

    A model holds only the adapters. The encoder's own weights come from the hub or from a folder.
    """

    def __init__(
        self,
        width: int,
        name: str,
        checksum: str,
        layers: int,
        rank: int,
        mixed: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.size, self.mixed, self.dropout = width, mixed, dropout
        tokenizer, model = _load(name, checksum, num_hidden_layers=layers)
        self.transformer = Transformer(model, **described(tokenizer, model)).requires_grad_(False)
        self.adapters = nn.ModuleList(Adapter(x, rank) for x in self.transformer.linears().values())
        self.project = nn.Linear(self.transformer.size, width)
        self.register_state_dict_post_hook(_leave_out_encoder)
        self.register_load_state_dict_post_hook(_expect_no_encoder)

    @classmethod
    def prepare(
        cls, corpora: Sequence[Words], *, name: str, kept_share: float, **options: Any
    ) -> Prepared:
        """Keep that share of the layers from the bottom."""
        _, model = _load(name, CHECKSUMS.get(name))
        layers = max(1, round(kept_share * model.config.num_hidden_layers))
        name = str(Path(name).absolute()) if Path(name).is_dir() else name
        return {"name": name, "checksum": _checksum(model), "layers": layers} | options, {}

    def forward(self, batch: TensorBatch) -> Tensor:
        vectors = batch.in_rows(self.transformer(batch.sentences(), self.mixed, PIECES_A_WORD))
        return self.project(self.dropped(vectors))

    def trained(self, words: Words) -> None:
        _, spreads = self.transformer.survey(words, self.mixed)
        for adapter, spread in zip(self.adapters, spreads.values(), strict=True):
            adapter.spread = spread

    @torch.no_grad()
    def loaded(self, device: Place) -> None:
        """Merge the adapters in. A CPU then multiplies in integers."""
        linears = self.transformer.linears().items()
        for adapter, (name, linear) in zip(self.adapters, linears, strict=True):
            assert isinstance(adapter, Adapter)
            adapter.merge_into(linear)
            if device == "cpu":
                quantised = QuantisedLinear(linear.in_features, linear.out_features)
                quantised.load_state_dict(QuantisedLinear.weights_like(linear, adapter.spread))
                self.transformer.set_submodule(name, quantised)
        del self.adapters[:]


def _load(name: str, checksum: str | None, **config: Any) -> tuple[Any, Any]:
    """The folder in the environment stands for an encoder only if it is known to be a copy."""
    if checksum and (folder := os.environ.get(ENCODER_FOLDER)):
        tokenizer, model = load_pretrained(folder, **config)
        if _checksum(model) == checksum:
            return tokenizer, model
        log.warning("%s is not the encoder %s, so %s is ignored.", folder, name, ENCODER_FOLDER)
    tokenizer, model = load_pretrained(name, **config)
    if checksum and _checksum(model) != checksum:
        raise DasturError(f"{name} is not the encoder that the model was trained on.")
    return tokenizer, model


def _checksum(model: nn.Module) -> str:
    """The first few vectors of weights are enough to tell one encoder from another."""
    vectors = [weights.data for weights in model.parameters() if weights.dim() == 1][:8]
    return hashlib.sha256(torch.cat(vectors).numpy().tobytes()).hexdigest()[:16]


def _leave_out_encoder(_: nn.Module, weights: dict[str, Tensor], prefix: str, __: Any) -> None:
    for name in [name for name in weights if name.startswith(f"{prefix}transformer.")]:
        del weights[name]


def _expect_no_encoder(_: nn.Module, keys: Any) -> None:
    keys.missing_keys[:] = [key for key in keys.missing_keys if ".transformer." not in key]
