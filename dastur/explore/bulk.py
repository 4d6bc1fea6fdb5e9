"""The lines of Elasticsearch's and OpenSearch's bulk API, a pair for each document."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc

from dastur.errors import DasturError
from dastur.explore.export import TEXT_COLUMNS, changed_since, text_lines
from dastur.explore.query import query, rows_where
from dastur.explore.results import json_cells, open_output
from dastur.explore.words import ENTITY_FIELDS, Selection, WordColumns
from dastur.models.text_layer import term_analyser
from dastur.storage.dataset.reader import Reader
from dastur.storage.dataset.removal import removed_since
from dastur.storage.schema import META_TYPES
from dastur.text.arrays import Flags, Ints, offsets_of, previous

Ids = Literal["own", "latest", "place"]

LONGEST_ID_BYTES = 512

_PLACE = "concat(source, '#', record)"
_DIGEST = f"left(sha256({_PLACE}), 32)"
_OWN = f"coalesce(nullif(doc_id, ''), {_DIGEST})"
_DOCUMENTS = "(select distinct source, record, doc_id from sentences)"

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
_SENTENCE = ("doc_start", "space_before", "text", "language")


def write_bulk(
    selection: Selection,
    output: str | None,
    *,
    mapping: str | None,
    ids: Ids | None,
    since: str | None,
) -> None:
    with ExitStack() as files:
        if mapping:
            text = json.dumps(_mapping(selection.reader.schema.field("meta").type), indent=2)
            files.enter_context(open_output(mapping)).write(f"{text}\n".encode())
        files.enter_context(open_output(output)).writelines(_lines(selection, ids or "own", since))


def _mapping(meta: pa.DataType) -> dict[str, Any]:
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


def _lines(selection: Selection, ids: Ids, since: str | None) -> Iterator[bytes]:
    """With `since`, what changed after that time, and then a line for each id that is gone."""
    reader, touched = _for_index(selection.reader, ids, since)
    columns = [*_DOCUMENT, *_SENTENCE, *TEXT_COLUMNS, *ENTITY_FIELDS, "lexeme", "upos"]
    batches = replace(selection, reader=reader).map(lambda sentences: sentences, columns)
    for sentences in _whole_documents(batches):
        for document in _documents(sentences.combine_chunks()):
            touched.discard(name := _index_id(document, ids))
            yield from (_line({"index": {"_id": name}}), _line(document))
    yield from (_line({"delete": {"_id": name}}) for name in sorted(touched))


def _line(value: dict[str, Any]) -> bytes:
    return orjson.dumps(value, default=str, option=orjson.OPT_APPEND_NEWLINE)


def _whole_documents(batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """A batch's last document is held back, as it may go on in the next."""
    held = None
    for batch in batches:
        held = pa.concat_tables([held, batch]) if held else batch
        if last := _document_offsets(held)[-2]:
            yield held[:last]
            held = held[last:]
    if held:
        yield held


def _document_offsets(sentences: pa.Table) -> Ints:
    places = (sentences[name].combine_chunks() for name in ("source", "record"))
    codes = [pc.dictionary_encode(place, "encode").indices.to_numpy() for place in places]
    return np.flatnonzero(np.diff(codes, prepend=-1, append=-1).any(axis=0))


def _documents(sentences: pa.Table) -> Iterator[dict[str, Any]]:
    """Arrow puts each document together, so that its words never become Python objects."""
    words, offsets = WordColumns(sentences), _document_offsets(sentences)

    def by_document(values: pa.Array, kept: Flags | None = None) -> pa.ListArray:
        """There is a value for each sentence, or else for each of the `kept` words."""
        bounds = offsets if kept is None else offsets_of(kept.view(np.int8))[words.offsets[offsets]]
        return pa.ListArray.from_arrays(bounds.astype(np.int32), values)

    lexemes, (firsts, names, labels) = words["lexeme"], words.entities
    has_lexeme = lexemes.is_valid().to_numpy(False) & ~words.among("upos", "PUNCT")
    quoted = json_cells(lexemes.dictionary).take(lexemes.indices.filter(has_lexeme))
    # An ezafe phrase is a whole chain of words with ezafe, and the word that ends it.
    links = words.among("ezafe", True) & (np.diff(words.owners, append=-1) == 0)
    opens_phrase = links & ~previous(links)
    phrases = words.phrases(links | previous(links), opens_phrase)
    columns = {
        **{name: sentences[name].take(offsets[:-1]) for name in _DOCUMENT},
        "text": pc.binary_join(by_document(_in_place(sentences, offsets)), ""),
        "normalised": pc.binary_join(by_document(text_lines(sentences)), "\n"),
        "terms": pa.nulls(len(offsets) - 1),  # This keeps its place among the fields.
        "lexemes": pc.binary_join(by_document(quoted, has_lexeme), ","),
        "ezafe_phrases": pc.binary_join(by_document(json_cells(phrases), opens_phrase), ","),
        "labels": by_document(labels, firsts),
        "names": by_document(names, firsts),
        "languages": by_document(sentences["language"].combine_chunks()),
    }
    for document in pa.table(columns).to_pylist():
        entities: dict[str, list[str]] = {label: [] for label in ENTITY_LABELS}
        for label, name in zip(document.pop("labels"), document.pop("names"), strict=True):
            entities.setdefault(label, []).append(name)
        languages = sorted({*document.pop("languages")} - {None})
        yield document | {
            "meta": dict(document["meta"] or ()),
            "terms": term_analyser().terms(document["text"]),
            **{x: orjson.Fragment(f"[{document[x]}]") for x in ("lexemes", "ezafe_phrases")},
            "entities": entities,
            "languages": languages,
        }


def _in_place(sentences: pa.Table, offsets: Ints) -> pa.Array:
    """Spaces fill what is not stored or not chosen, so that every offset is as in the original."""
    texts, spaces = (sentences[x].combine_chunks().fill_null("") for x in ("text", "space_before"))
    starts = sentences["doc_start"].to_numpy()
    ends_before = previous(starts + pc.utf8_length(texts).to_numpy())
    ends_before[offsets[:-1]] = 0
    unstored = np.maximum(starts - ends_before - pc.utf8_length(spaces).to_numpy(), 0)
    return pc.binary_join_element_wise(pc.binary_repeat(" ", unstored), spaces, texts, "")


def _index_id(document: dict[str, Any], ids: Ids) -> str:
    """A document with no id of its own gets one that is made of its source and record."""
    if document["doc_id"] and ids != "place":
        return document["doc_id"]
    place = f"{document['source'] or ''}#{document['record']}"
    return hashlib.sha256(place.encode()).hexdigest()[:32]


def _for_index(reader: Reader, ids: Ids, since: str | None) -> tuple[Reader, set[str]]:
    """The rows to index, and with `since` the ids whose documents may have changed or gone."""
    whole, key = reader.whole, _DIGEST if ids == "place" else _OWN
    if ids != "place":
        _check_ids(reader, may_repeat=ids == "latest")
    if ids == "latest":
        held = whole.manifest.sources
        schema = pa.schema({"source": pa.string(), "first_read": pa.string()})
        sources = pa.table([[*held], [entry.read for entry in held.values()]], schema=schema)
        newest = f"""
            {_PLACE} in (
                select arg_max({_PLACE}, (first_read, source, record))
                from {_DOCUMENTS} left join sources using (source) group by {key}
            )
        """
        reader = reader.only(rows_where(whole, newest, sources=sources))
    if not since:
        return reader, set()
    changed = changed_since(whole, since)
    assert whole.dataset
    sql = f"select {key} as id from {_DOCUMENTS} union select {key} from removed"
    with query(changed, sql, removed=removed_since(whole.dataset, since)) as rows:
        touched = rows.read_all()
    # When the newest copy of an id goes, an older one in another source takes its place.
    reader = reader.only(rows_where(whole, f"{key} in (from touched)", touched=touched))
    return reader, {x for x in touched["id"].to_pylist() if len(x.encode()) <= LONGEST_ID_BYTES}


def _check_ids(reader: Reader, *, may_repeat: bool) -> None:
    """An index keeps only the last of the documents that share an id."""
    sql = f"""
        select doc_id, count(*) as documents, strlen(doc_id) > {LONGEST_ID_BYTES} as is_long
        from {_DOCUMENTS} where doc_id <> '' group by doc_id
        having is_long or documents > 1 and not {may_repeat} limit 1
    """
    with query(reader, sql) as rows:
        faults = rows.read_all().to_pylist()
    for doc_id, documents, is_long in map(dict.values, faults):
        why = "is long" if is_long else f"is that of {documents} documents"
        raise DasturError(
            f"The id {doc_id[:60]!r} {why}, "
            "so an index would lose some. Add --ids place to name each document by its source and "
            f"record{'' if is_long else ', or --ids latest to keep only the newest of each id'}."
        )
