"""A Hugging Face encoder in a network: fine-tuned as its context, or frozen beneath that."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from transformers import AutoConfig

from dastur.models.neural.batches import TensorBatch
from dastur.models.neural.blocks import Block, Prepared
from dastur.models.neural.encoders import Widths, drop_features
from dastur.models.neural.pretrained.quantisation import QuantisedLinear
from dastur.models.neural.pretrained.transformer import LAYER, PIECES_A_WORD, Transformer
from dastur.models.settings import Settings
from dastur.text.letters import KASRA
from dastur.text.words import Words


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
        return self.project(drop_features(batch.in_rows(vectors), self.dropout, self.training))

    @torch.no_grad()
    def _encode(self, sentences: Sequence[Sequence[str]]) -> Tensor:
        vectors = self.transformer(sentences, self.mixed, PIECES_A_WORD)
        return ((vectors - self.centres) / self.spreads).half()
