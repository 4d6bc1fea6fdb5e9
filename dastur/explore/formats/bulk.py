"""The lines of Elasticsearch's and OpenSearch's bulk API, a pair for each document."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from dastur.explore.feed import Ids, for_index, index_id
from dastur.explore.formats.text import text_columns, text_lines
from dastur.explore.selection import Selection
from dastur.explore.words import ENTITY_FIELDS, WordColumns
from dastur.models.terms import search_terms
from dastur.storage.schema import META_TYPES
from dastur.text.arrays import previous, respelt

# Every document has these types of name. A user's model or dictionary may add others.
ENTITY_LABELS = ("PER", "LOC", "ORG")

# Lucene refuses a whole document for one term that is too long.
_KEYWORD = {"type": "keyword", "ignore_above": 1024}
# Whole for filters and counts, and word by word in `.words`, so that a surname finds a full name.
_NAME = _KEYWORD | {"fields": {"words": {"type": "text", "analyzer": "persian"}}}
_TYPED = {
    META_TYPES[kept]: {"type": indexed}
    for kept, indexed in zip(
        ("int", "float", "bool", "date", "timestamp"),
        ("long", "double", "boolean", "date", "date"),
        strict=True,
    )
}
_DOCUMENT = ("source", "record", "doc_id", "meta")
_CARRIED = (*_DOCUMENT, "doc_start", "space_before", "text", "language")

Row = dict[str, Any]


def mapping(meta: pa.DataType) -> dict[str, Any]:
    """That of an index, given the type of the column `meta`."""
    kept = [field for field in meta if field.type in _TYPED] if pa.types.is_struct(meta) else []
    templates = [
        {name: {"path_match": f"{name}.*", "match_mapping_type": "string", "mapping": each}}
        for name, each in {"meta": _KEYWORD, "entities": _NAME}.items()
    ]
    properties = {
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
        "meta": {"type": "object", "properties": {x.name: _TYPED[x.type] for x in kept}},
    }
    return {
        "mappings": {
            "date_detection": False,
            "dynamic_templates": templates,
            "properties": properties,
        }
    }


def bulk_lines(selection: Selection, ids: Ids = "own", since: str | None = None) -> Iterator[bytes]:
    """With `since`, what changed after that time, and then a line for each id that is gone."""
    reader, touched = for_index(selection.reader, ids, since)
    columns = [*_CARRIED, *text_columns(), *ENTITY_FIELDS, "lexeme", "upos"]
    batches = replace(selection, reader=reader).map(_sentences, columns)
    rows = (row for batch in batches for row in batch.to_pylist())
    for (source, record), sentences in groupby(rows, itemgetter("source", "record")):
        document = _document(list(sentences))
        touched.discard(name := index_id(source, record, document["doc_id"], ids))
        yield _line({"index": {"_id": name}}) + _line(document)
    yield from (_line({"delete": {"_id": name}}) for name in sorted(touched))


def _line(value: Row) -> bytes:
    return orjson.dumps(value, default=str, option=orjson.OPT_APPEND_NEWLINE)


def _sentences(sentences: pa.Table) -> pa.Table:
    words = WordColumns(sentences)
    lexemes, (firsts, names, labels) = words["lexeme"], words.entities
    kept = lexemes.is_valid().to_numpy(zero_copy_only=False) & ~words.among("upos", "PUNCT")
    return pa.table(
        {
            **{name: sentences[name] for name in _CARRIED},
            "normalised": text_lines(sentences),
            "lexemes": _json_items(words.by_sentence(lexemes.filter(kept), kept)),
            "ezafe_phrases": _json_items(_ezafe_phrases(words)),
            "names": words.by_sentence(names, firsts),
            "labels": words.by_sentence(labels, firsts),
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


def _document(sentences: list[Row]) -> Row:
    text = "".join(_in_place(sentences))
    entities = defaultdict[str, list[str]](list, {label: [] for label in ENTITY_LABELS})
    for sentence in sentences:
        for label, name in zip(sentence["labels"], sentence["names"], strict=True):
            entities[label].append(name)
    return {name: sentences[0][name] for name in _DOCUMENT} | {
        "meta": dict(sentences[0]["meta"] or ()),
        "text": text,
        "normalised": "\n".join(sentence["normalised"] for sentence in sentences),
        "terms": " ".join(search_terms(text)),
        "lexemes": _json_list(sentences, "lexemes"),
        "ezafe_phrases": _json_list(sentences, "ezafe_phrases"),
        "entities": entities,
        "languages": sorted({sentence["language"] for sentence in sentences} - {None}),
    }


def _in_place(sentences: Iterable[Row]) -> Iterator[str]:
    """Spaces fill what is not stored or not chosen, so that every offset is as in the original."""
    end = 0
    for sentence in sentences:
        yield (sentence["space_before"] or "").rjust(sentence["doc_start"] - end) + sentence["text"]
        end = sentence["doc_start"] + len(sentence["text"])
