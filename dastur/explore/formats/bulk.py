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
from dastur.explore.formats.text import text_columns, text_lines
from dastur.explore.query import query
from dastur.explore.selection import Selection
from dastur.explore.words import WordColumns
from dastur.models.terms import search_terms
from dastur.storage.dataset.reader import Reader
from dastur.text.arrays import previous, respelt

LONGEST_ID_BYTES = 512
ENTITY_LABELS = ("PER", "LOC", "ORG")

# Lucene refuses a whole document for one term that is too long.
_KEYWORD = {"type": "keyword", "ignore_above": 1024}
# Whole for filters and counts, and word by word in `.words`, so that a surname finds a full name.
_NAME = _KEYWORD | {"fields": {"words": {"type": "text", "analyzer": "persian"}}}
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
            # Their order means nothing, and positions would be much of the index.
            "terms": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
            "lexemes": _KEYWORD,
            "ezafe_phrases": _KEYWORD,
            "entities": {"properties": dict.fromkeys(ENTITY_LABELS, _NAME)},
            "languages": _KEYWORD,
            "meta": {"type": "object"},
        },
    }
}

_DOCUMENT = ("source", "record", "doc_id", "meta")
_CARRIED = (*_DOCUMENT, "doc_start", "text", "language")

Row = dict[str, Any]


def bulk_lines(selection: Selection, *, own_ids: bool = True) -> Iterator[bytes]:
    """A document with no id of its own gets one that is made of its source and record."""
    if own_ids:
        _check_ids(selection.reader)
    batches = selection.map(_sentences, [*_CARRIED, *text_columns(), "lexeme", "upos", "entity"])
    rows = (row for batch in batches for row in batch.to_pylist())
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
            **{label: _json_items(_names(words, label)) for label in ENTITY_LABELS},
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
    linked = previous(links)
    firsts = links & ~linked
    return words.by_sentence(words.phrases(links | linked, firsts), firsts)


def _names(words: WordColumns, label: str) -> pa.Array:
    names = words.entities.names.filter(pc.equal(words.entities.labels, label))
    return words.by_sentence(names, words.among("entity", f"B-{label}"))


def _document(sentences: list[Row]) -> Row:
    text = "".join(_in_place(sentences))
    return {name: sentences[0][name] for name in _DOCUMENT} | {
        "meta": dict(sentences[0]["meta"] or ()),
        "text": text,
        "normalised": "\n".join(sentence["normalised"] for sentence in sentences),
        "terms": " ".join(search_terms(text)),
        "lexemes": _json_list(sentences, "lexemes"),
        "ezafe_phrases": _json_list(sentences, "ezafe_phrases"),
        "entities": {label: _json_list(sentences, label) for label in ENTITY_LABELS},
        "languages": sorted({sentence["language"] for sentence in sentences} - {None}),
    }


def _in_place(sentences: Iterable[Row]) -> Iterator[str]:
    """Spaces fill the gaps between sentences, so that every offset is as in the original."""
    end = 0
    for sentence in sentences:
        yield " " * (sentence["doc_start"] - end) + sentence["text"]
        end = sentence["doc_start"] + len(sentence["text"])
