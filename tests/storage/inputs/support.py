import bz2
import gzip
import io
import lzma

import pyarrow as pa
import pyarrow.parquet as pq

from dastur.storage.records import RawDocument

FIRST, SECOND = "باران آمد.", "او گفت: «بمان»، و رفت."
COMPRESSORS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": lambda content: pa.compress(content, "zstd", asbytes=True),
}
CLEAN = {
    "a.txt": f"{FIRST}\n{SECOND}\n",
    "a.jsonl": f'{{"text": "{FIRST}"}}\n{{"text": "{SECOND}"}}\n',
    "a.json": f'[\n {{"text": "{FIRST}"}},\n {{"text": "{SECOND}"}}\n]\n',
    "a.csv": f"n,text\n1,{FIRST}\n2,{SECOND}\n",
    "a.tsv": f"n\ttext\n1\t{FIRST}\n2\t{SECOND}\n",
}
BOTH = {0: RawDocument(FIRST), 1: RawDocument(SECOND)}


def parquet(**columns):
    sink = io.BytesIO()
    pq.write_table(pa.table(columns), sink, compression="zstd", write_statistics=False)
    return sink.getvalue()
