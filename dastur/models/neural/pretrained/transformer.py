"""A Hugging Face encoder that reads sentences of words, and gives a vector for each word."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any, Self

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers import logging
from transformers.initialization import no_init_weights

from dastur.errors import DasturError
from dastur.models.folder import Settings
from dastur.models.neural.pretrained.quantisation import input_spread
from dastur.text.arrays import Ints, distinct, offsets_of, spans
from dastur.text.words import Words

# The tail of a very long word, such as a URL, is not read.
PIECES_A_WORD = 12
# Pieces in one pass. On a CPU, few enough that the rows of a pass are of one length.
MAX_TOKENS = {"cpu": 768, "cuda": 65536}
# The sentences that show the sizes of an encoder's features.
SAMPLE_SENTENCES = 100
ENCODER_FOLDER = "DASTUR_ENCODER"
LAYER = re.compile(r"layers?\.(\d+)\.")


def load_pretrained(name: str, **config: Any) -> tuple[Any, Any]:
    """The tokenizer and the model of a local folder, or of a hub name with any @revision."""
    source, _, revision = (name, "", "") if Path(name).is_dir() else name.partition("@")

    def load(*, download: bool) -> tuple[Any, Any]:
        place: Settings = {"revision": revision or None, "local_files_only": not download}
        # Rows are sentences, too short for fused attention to pay.
        options = {"dtype": torch.float32, "attn_implementation": "eager", **place, **config}
        with _quietly(shows_progress=download):
            tokenizer = transformers.AutoTokenizer.from_pretrained(source, **place)
            # Without its files, transformers makes a tokenizer of special tokens alone.
            if len(tokenizer) <= len(tokenizer.all_special_ids):
                raise OSError("its tokenizer is missing")
            return tokenizer, transformers.AutoModel.from_pretrained(source, **options)

    try:
        with suppress(OSError, ValueError):
            return load(download=False)
        return load(download=True)
    except (OSError, ValueError, RuntimeError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        wanted = f"{source} --revision {revision}" if revision else source
        raise DasturError(
            f"The encoder {source} could not be loaded: {reason}. With no network, run "
            f"`hf download {wanted} --local-dir FOLDER` elsewhere, and set {ENCODER_FOLDER} "
            "to a copy of that folder. To train, give the folder as --encoder."
        ) from None


@contextmanager
def _quietly(*, shows_progress: bool) -> Iterator[None]:
    """The settings belong to the whole program, so they are put back."""
    verbosity, showed_progress = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    if not shows_progress:
        logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if showed_progress:
            logging.enable_progress_bar()


def described(tokenizer: Any, model: Any) -> Settings:
    """What a `Transformer` needs to know beside its model."""
    frame = tokenizer("")["input_ids"]
    # RoBERTa numbers positions from 2.
    positions = min(tokenizer.model_max_length, model.config.max_position_embeddings - 2)
    return {
        "tokenizer": tokenizer.backend_tokenizer,
        "frame": frame,
        "room": positions - len(frame),
    }


class Transformer(nn.Module):
    def __init__(self, model: Any, tokenizer: Tokenizer, frame: list[int], room: int) -> None:
        """`frame` is the pieces that open and close a row, and `room` the most between them."""
        super().__init__()
        self.model, self.tokenizer, self.frame, self.room = model, tokenizer, frame, room
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(min(PIECES_A_WORD, room))
        self.size: int = self.model.config.hidden_size

    @classmethod
    def empty(cls, config: Settings, tokenizer: Settings, frame: list[int], room: int) -> Self:
        """From what `pretrained` gave, for a model that holds all of the encoder's weights."""
        with no_init_weights():
            model = transformers.AutoModel.from_config(
                transformers.AutoConfig.for_model(**config), attn_implementation="eager"
            )
        return cls(model, Tokenizer.from_str(json.dumps(tokenizer)), frame, room)

    @staticmethod
    def pretrained(name: str, dropout: float) -> tuple[Settings, dict[str, Tensor]]:
        """The arguments of `empty`, and the weights."""
        tokenizer, model = load_pretrained(name)
        config = model.config.to_dict()
        config |= {key: dropout for key in config if "dropout" in key and config[key]}
        settings = described(tokenizer, model) | {"config": config}
        settings["tokenizer"] = json.loads(settings["tokenizer"].to_str())
        return settings, model.state_dict(prefix="model.")

    def linears(self) -> dict[str, nn.Linear]:
        """Those inside its layers, by name."""
        modules = self.named_modules()
        return {name: x for name, x in modules if isinstance(x, nn.Linear) and LAYER.search(name)}

    @torch.no_grad()
    def survey(self, words: Words, layers: int) -> tuple[Tensor, dict[str, Tensor]]:
        """On a sample of the sentences, the words' vectors and each linear's `input_spread`."""
        inputs: dict[nn.Module, list[Tensor]] = defaultdict(list)
        linears = self.linears()
        hooks = [
            linear.register_forward_pre_hook(
                lambda x, given: inputs[x].append(given[0].flatten(0, 1))
            )
            for linear in linears.values()
        ]
        sentences = [*filter(None, words.by_sentence(words.column))]
        sample = [each[:100] for each in Random(0).choices(sentences, k=SAMPLE_SENTENCES)]
        vectors = self(sample, layers, PIECES_A_WORD)
        for hook in hooks:
            hook.remove()
        return vectors, {name: input_spread(torch.cat(inputs[x])) for name, x in linears.items()}

    def forward(self, sentences: Sequence[Sequence[str]], layers: int, pieces: int) -> Tensor:
        """For all words end to end, the mean over the top `layers` and the first `pieces`."""
        rows, counts = self._rows(sentences)
        states, row_starts = self._read(rows, layers)
        lengths = np.array([*map(len, rows)])
        cells = spans(row_starts + len(self.frame[:1]), lengths)
        read = np.minimum(counts, pieces)
        bags = cells[spans(offsets_of(counts)[:-1], read)], offsets_of(read)[:-1]
        ids, starts = (torch.from_numpy(array).to(states.device) for array in bags)
        return functional.embedding_bag(ids, states, starts, mode="mean")

    def _rows(self, sentences: Sequence[Sequence[str]]) -> tuple[list[list[int]], Ints]:
        """The pieces in rows that fit the encoder, and how many each word has."""
        words, ids = distinct(chain.from_iterable(sentences))
        spaced = [f" {word}" for word in words]
        encodings = self.tokenizer.encode_batch_fast(spaced, add_special_tokens=False)
        pieces = [encoding.ids or self.frame[-1:] for encoding in encodings]
        firsts = set(offsets_of([*map(len, sentences)]).tolist())
        rows: list[list[int]] = []
        for place, word in enumerate(ids.tolist()):
            if place in firsts or len(rows[-1]) + len(pieces[word]) > self.room:
                rows.append([])
            rows[-1] += pieces[word]
        return rows, np.array([*map(len, pieces)])[ids]

    def _read(self, rows: Sequence[list[int]], layers: int) -> tuple[Tensor, Ints]:
        """The vectors of all pieces and padding, and where each row starts among them."""
        lengths = np.array([len(row) + len(self.frame) for row in rows])
        pending, device = np.argsort(-lengths, kind="stable"), self.model.device
        states: list[Tensor] = []
        starts = np.zeros(len(rows), np.int64)
        while len(pending):
            longest = lengths[pending[0]]
            taken, pending = np.split(pending, [max(1, MAX_TOKENS[device.type] // longest)])
            mask = np.arange(longest) < lengths[taken, None]
            ids = np.full(mask.shape, self.model.config.pad_token_id or 0)
            framed = (self.frame[:1] + rows[row] + self.frame[1:] for row in taken)
            ids[mask] = [*chain.from_iterable(framed)]
            tensors = (torch.from_numpy(array).to(device) for array in (ids, mask))
            hidden = self.model(*tensors, output_hidden_states=True).hidden_states
            starts[taken] = sum(map(len, states)) + longest * np.arange(len(taken))
            states.append(torch.stack(hidden[-layers:]).mean(dim=0).flatten(0, 1))
        return torch.cat(states), starts
