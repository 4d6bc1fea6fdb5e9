"""The files that hold vectors: word2vec's text format, Parquet, and fastText's binary format."""

import json
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from dastur.errors import DasturError
from dastur.models.embeddings.settings import Method
from dastur.storage.folder import Folder
from dastur.storage.urls import locate, redact, reporting

TEXT_FILE = "words.vec"
PARQUET_FILE = "words.parquet"
FASTTEXT_FILE = "words.bin"
FOOTER_KEY = b"dastur.embed"
WORDS_AT_ONCE = 10_000


def files_of(method: Method) -> list[str]:
    return [TEXT_FILE, PARQUET_FILE, *([FASTTEXT_FILE] if method == "fasttext" else [])]


def write_vectors(
    folder: Folder,
    vocabulary: pa.Table,
    vectors: np.ndarray,
    footer: dict[str, Any],
    fasttext: bytes | None = None,
) -> None:
    """The Parquet file comes first, as its footer says which of the others are dastur's."""
    if FASTTEXT_FILE in _written_in(folder):
        folder.remove(FASTTEXT_FILE)
    column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    table = vocabulary.append_column("vector", column)
    sink = pa.BufferOutputStream()
    metadata = {FOOTER_KEY: json.dumps(footer | {"files": files_of(footer["method"])})}
    described = table.replace_schema_metadata(metadata)
    pq.write_table(described, sink, compression="zstd", use_dictionary=False)
    folder.write(PARQUET_FILE, sink.getvalue().to_pybytes())
    folder.write(TEXT_FILE, b"".join(_as_text(table, vectors.shape[1])))
    if fasttext:
        folder.write(FASTTEXT_FILE, fasttext)


def check_replaceable(folder: Folder, method: Method) -> None:
    """Only vectors that dastur wrote may be written over."""
    if others := set(files_of(method)).intersection(folder.names()).difference(_written_in(folder)):
        raise DasturError(
            f"{redact(folder.url)} holds {min(others)}, which dastur did not write. "
            "Move it, or choose another output."
        )


def _written_in(folder: Folder) -> list[str]:
    if PARQUET_FILE not in folder.names():
        return []
    with reporting("read", url := folder.url_of(PARQUET_FILE)):
        fs, path = locate(url)
        with fs.open(path) as file:
            footer = (pq.read_schema(file).metadata or {}).get(FOOTER_KEY)
    # Releases up to 0.2.0 always wrote the same two files, and did not list them.
    return json.loads(footer).get("files", [TEXT_FILE, PARQUET_FILE]) if footer else []


def read_vectors(location: str) -> tuple[list[str], np.ndarray]:
    """From a folder that `write_vectors` wrote, or a word2vec text file, compressed or not."""
    with reporting("read vectors from", location):
        fs, path = locate(location)
        if fs.isdir(path):
            with fs.open(f"{path}/{PARQUET_FILE}") as file:
                table = pq.ParquetFile(file).read()
            numbers = pc.list_flatten(table["vector"]).to_numpy()
            return table["word"].to_pylist(), numbers.reshape(len(table), -1).astype(np.float32)
        with fs.open(path, compression="infer") as file:
            return _read_text(file, redact(location))


def _as_text(table: pa.Table, size: int) -> Iterator[bytes]:
    yield f"{len(table)} {size}\n".encode()
    for batch in table.to_batches(WORDS_AT_ONCE):
        numbers = pc.binary_join(batch["vector"].cast(pa.list_(pa.string())), " ")
        lines = pc.binary_join_element_wise(batch["word"], numbers, " ")
        yield "".join(f"{line}\n" for line in lines.to_pylist()).encode()


def _read_text(file: BinaryIO, name: str) -> tuple[list[str], np.ndarray]:
    header = file.readline(100).split()
    if len(header) != 2 or not all(field.isdigit() and int(field) for field in header):
        raise DasturError(
            f"{name} is not in word2vec's text format, whose first line is the number of words "
            "and the size of a vector."
        )
    count, size = map(int, header)
    words, rows = [], []
    for number, line in enumerate(file, 2):
        if not line.strip():
            continue
        word, *values = line.rstrip().split(b" ")
        try:
            words.append(word.decode())
            rows.append(np.asarray_chkfinite(values, np.float32).reshape(size))
        except ValueError:
            raise DasturError(
                f"{name}, line {number}: expected a word in UTF-8 and {size} numbers."
            ) from None
    if len(words) != count:
        raise DasturError(f"{name} holds {len(words):,} words, but its first line says {count:,}.")
    return words, np.stack(rows)
