"""The lines of Elasticsearch's and OpenSearch's bulk API, a pair for each document."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError
from dastur.explore.formats.text import TEXT_NAMES, text_lines
from dastur.explore.query import query
from dastur.explore.words import WordColumns, stored_names
from dastur.storage.dataset.reader import Reader
from dastur.text.arrays import offsets_of, respelt

LONGEST_ID_BYTES = 512

# Lucene refuses a whole document for one term that is too long.
_KEYWORD = {"type": "keyword", "ignore_above": 1024}
MAPPING = {
    "mappings": {
        "date_detection": False,
        "dynamic_templates": [
            {"meta": {"path_match": "meta.*", "match_mapping_type": "string", "mapping": _KEYWORD}}
        ],
        "properties": {
            "source": _KEYWORD,
            "record": {"type": "long"},
            "doc_id": _KEYWORD,
            "text": {"type": "text", "analyzer": "persian"},
            "normalised": {"type": "text", "analyzer": "standard"},
            "lexemes": _KEYWORD,
            "ezafe_phrases": _KEYWORD,
            "meta": {"type": "object"},
        },
    }
}

_DOCUMENT = ("source", "record", "doc_id", "meta")
_CARRIED = (*_DOCUMENT, "doc_start", "text")

Row = dict[str, Any]


def bulk_lines(reader: Reader, *, own_ids: bool = True) -> Iterator[bytes]:
    """A document with no id of its own gets one that is made of its source and record."""
    if own_ids:
        _check_ids(reader)
    pieces = reader.map(_sentences, stored_names([*_CARRIED, *TEXT_NAMES, "lexeme"]))
    rows = (row for piece in pieces for row in piece.to_pylist())
    for (source, record), sentences in groupby(rows, itemgetter("source", "record")):
        document = _document(list(sentences))
        own = document["doc_id"] if own_ids else None
        name = own or hashlib.sha256(f"{source}#{record}".encode()).hexdigest()[:32]
        for line in ({"index": {"_id": name}}, document):
            yield orjson.dumps(line, option=orjson.OPT_APPEND_NEWLINE)


def _check_ids(reader: Reader) -> None:
    """An index keeps only the last of the documents that share an id."""
    sql = f"""
        select doc_id, count(*) as documents from sentences
        where sentence = 0 and doc_id <> '' group by doc_id
        having documents > 1 or strlen(doc_id) > {LONGEST_ID_BYTES} limit 1
    """
    with query(reader, sql) as rows:
        faults = rows.read_all().to_pylist()
    for fault in faults:
        why = f"is that of {fault['documents']} documents" if fault["documents"] > 1 else "is long"
        raise DasturError(
            f"The id {fault['doc_id'][:60]!r} {why}, so an index would lose some. "
            "Add --ids place to name each document by its source and record."
        )


def _sentences(sentences: pa.Table) -> pa.Table:
    words = WordColumns(sentences)
    lexemes = words["lexeme"]
    kept = lexemes.is_valid().to_numpy(zero_copy_only=False) & ~words.among("upos", "PUNCT")
    return pa.table(
        {
            **{name: sentences[name] for name in _CARRIED},
            "normalised": text_lines(sentences),
            "lexemes": _json_items(words.by_sentence(lexemes.filter(kept), kept)),
            "ezafe_phrases": _json_items(_ezafe_phrases(words)),
        }
    )


def _json_items(lists: pa.Array) -> pa.Array:
    """Each list as what stands between its brackets, so that no word becomes a Python object."""
    quoted = respelt(lists.flatten(), lambda item: orjson.dumps(item).decode())
    return pc.binary_join(pa.ListArray.from_arrays(lists.offsets, quoted), ",")


def _json_list(sentences: list[Row], name: str) -> orjson.Fragment:
    return orjson.Fragment(f"[{','.join(filter(None, map(itemgetter(name), sentences)))}]")


def _ezafe_phrases(words: WordColumns) -> pa.Array:
    """Each whole chain of words with ezafe, and the word that ends it."""
    links = words.among("ezafe", True) & (np.diff(words.owners, append=-1) == 0)
    linked = np.roll(links, 1)
    members, firsts = links | linked, links & ~linked
    bounds = np.append(offsets_of(members.astype(int))[:-1][firsts], members.sum())
    chains = pa.ListArray.from_arrays(bounds, words.strings("norm").filter(members))
    return words.by_sentence(pc.binary_join(chains, " "), firsts)


def _document(sentences: list[Row]) -> Row:
    return {name: sentences[0][name] for name in _DOCUMENT} | {
        "meta": dict(sentences[0]["meta"] or ()),
        "text": "".join(_in_place(sentences)),
        "normalised": "\n".join(sentence["normalised"] for sentence in sentences),
        "lexemes": _json_list(sentences, "lexemes"),
        "ezafe_phrases": _json_list(sentences, "ezafe_phrases"),
    }


def _in_place(sentences: Iterable[Row]) -> Iterator[str]:
    """Spaces fill the gaps between sentences, so that every offset is as in the original."""
    end = 0
    for sentence in sentences:
        yield " " * (sentence["doc_start"] - end) + sentence["text"]
        end = sentence["doc_start"] + len(sentence["text"])
