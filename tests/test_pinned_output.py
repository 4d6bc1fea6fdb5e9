"""Datasets are annotated again only when the annotation version rises, so it must rise whenever
the same input gives other rows. After such a change, run:

    python tests/test_pinned_output.py

That pins the new output and raises ANNOTATION_VERSION. The pins say nothing of what is right.
"""

import hashlib
import json
from pathlib import Path

import dastur
from dastur.errors import DasturError
from dastur.storage import schema
from dastur.storage.inputs.options import ReadOptions
from dastur.storage.inputs.readers import read_records
from dastur.storage.inputs.sources import list_sources

TESTS = Path(__file__).parent
PINS = TESTS / "pinned_output.json"
TEXTS = TESTS / "pinned_texts.txt"


def digest(values):
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:12]


def output():
    """A digest of each column, and of what each sample file gives. Confidences differ by CPU."""
    found, text = {}, TEXTS.read_text("utf-8")
    for mode, texts in {"lines": text.splitlines(), "unwrap": [text]}.items():
        rows = dastur.load(device="cpu", sentences=mode).annotate(texts)
        words = rows["words"].combine_chunks().flatten()
        columns = {name: rows[name] for name in ("text", "language", "space_before")}
        columns |= {name: words.field(name) for name in schema.WORD.names if name != "confidence"}
        found |= {f"{mode}: {name}": digest(x.to_pylist()) for name, x in columns.items()}
    for source in list_sources([str(TESTS / "cases/files")]).sources.values():
        try:
            records = [
                (n, getattr(x, "text", None)) for n, x in read_records(source, ReadOptions())
            ]
        except DasturError:
            continue
        found[source.filename] = digest(records)
    return found


def changed(pins, found):
    return [name for name, pinned in pins["output"].items() if found.get(name) != pinned]


def test_the_output_is_that_of_the_annotation_version():
    pins = json.loads(PINS.read_text())
    assert (changed(pins, output()), pins["version"]) == ([], schema.ANNOTATION_VERSION), __doc__


if __name__ == "__main__":
    pins, found, source = json.loads(PINS.read_text()), output(), Path(schema.__file__)
    version = max(schema.ANNOTATION_VERSION, pins["version"] + bool(changed(pins, found)))
    old, new = (f"ANNOTATION_VERSION = {each}\n" for each in (schema.ANNOTATION_VERSION, version))
    source.write_text(source.read_text().replace(old, new))
    PINS.write_text(json.dumps({"version": version, "output": found}, indent=1) + "\n")
    print(
        f"The annotation version is {version}. Changed: {', '.join(changed(pins, found)) or None}"
    )
