"""A Hugging Face encoder that reads sentences of words, and gives a vector for each word."""

import json
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional
from transformers.initialization import no_init_weights

from dastur.errors import DasturError
from dastur.models.settings import Settings
from dastur.text.arrays import Ints, distinct, offsets_of, spans

# The tail of a very long word, such as a URL, is not read.
PIECES_A_WORD = 12
# Pieces in one pass. On a CPU, few enough that the rows of a pass are of one length.
MAX_TOKENS = {"cpu": 768, "cuda": 65536}


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The tokenizer and the model of a hub name or a local folder."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        return tokenizer, transformers.AutoModel.from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        reason = str(error).splitlines()[0]
        raise DasturError(f"The encoder {name} could not be loaded: {reason}") from None


class Transformer(nn.Module):
    def __init__(self, config: Settings, tokenizer: Settings, frame: list[int], room: int) -> None:
        """`frame` is the pieces that open and close a row, and `room` the most between them."""
        super().__init__()
        self.frame, self.room = frame, room
        self.tokenizer = Tokenizer.from_str(json.dumps(tokenizer))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(min(PIECES_A_WORD, room))
        with no_init_weights():
            # Rows are sentences, too short for fused attention to pay.
            self.model = transformers.AutoModel.from_config(
                transformers.AutoConfig.for_model(**config), attn_implementation="eager"
            )
        self.size: int = self.model.config.hidden_size

    @staticmethod
    def pretrained(name: str, dropout: float) -> tuple[Settings, dict[str, Tensor]]:
        """The constructor's arguments and the weights."""
        tokenizer, model = load_pretrained(name)
        config = model.config.to_dict()
        config |= {key: dropout for key in config if "dropout" in key and config[key]}
        frame = tokenizer("")["input_ids"]
        # RoBERTa numbers positions from 2.
        positions = min(tokenizer.model_max_length, model.config.max_position_embeddings - 2)
        settings = {
            "config": config,
            "tokenizer": json.loads(tokenizer.backend_tokenizer.to_str()),
            "frame": frame,
            "room": positions - len(frame),
        }
        return settings, model.state_dict(prefix="model.")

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
