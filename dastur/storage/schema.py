"""The columns of a dataset. docs/schema.md explains each."""

from collections.abc import Mapping

import pyarrow as pa

FORMAT_VERSION = 3
# Rows of a lower version are annotated again. `python tests/test_pinned_output.py` raises it.
ANNOTATION_VERSION = 2

META_TYPES = {
    "string": pa.string(),
    "int": pa.int64(),
    "float": pa.float64(),
    "bool": pa.bool_(),
    "date": pa.date32(),
    "timestamp": pa.timestamp("us", "UTC"),
}

WORD = pa.struct(
    [
        ("id", pa.int32()),
        ("start_char", pa.int32()),
        ("end_char", pa.int32()),
        ("form", pa.string()),
        ("norm", pa.string()),
        ("clitic", pa.bool_()),
        ("lemma", pa.string()),
        ("prefix", pa.string()),
        ("stem", pa.string()),
        ("variation", pa.string()),
        ("suffix", pa.string()),
        ("upos", pa.string()),
        ("xpos", pa.string()),
        ("feats", pa.string()),
        ("ezafe", pa.bool_()),
        ("head", pa.int32()),
        ("deprel", pa.string()),
        ("role", pa.string()),
        ("phrase_role", pa.string()),
        ("confidence", pa.float32()),
        ("formal", pa.string()),
        ("lexeme", pa.string()),
        ("entity", pa.string()),
    ]
)

# The rows of the Python call and of `Annotate`, whose `meta` may have any keys.
SCHEMA = pa.schema(
    [
        ("source", pa.string()),
        ("record", pa.int64()),
        ("doc_id", pa.string()),
        ("sentence", pa.int32()),
        ("doc_start", pa.int64()),
        ("text", pa.string()),
        ("words", pa.list_(WORD)),
        ("meta", pa.map_(pa.string(), pa.string())),
        ("language", pa.string()),
        ("added", META_TYPES["timestamp"]),
        ("space_before", pa.string()),
    ]
)


def dataset_schema(kept: Mapping[str, str]) -> pa.Schema:
    """With a field of `meta` for each kept path and its type. Parquet has no empty struct."""
    fields = [(path, META_TYPES[kind]) for path, kind in sorted(kept.items())]
    meta = pa.field("meta", pa.struct(fields) if fields else pa.null())
    return SCHEMA.set(SCHEMA.get_field_index("meta"), meta)
