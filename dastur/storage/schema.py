"""The columns of a dataset. docs/schema.md explains each."""

import pyarrow as pa

FORMAT_VERSION = 2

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
    ]
)
