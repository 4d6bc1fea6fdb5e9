"""Compares the files that were read with the sources: which have moved, and which shrunk."""

from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import suppress
from posixpath import basename

import numpy as np

from dastur.errors import DasturError
from dastur.pipelines.annotate.job import AnnotateJob
from dastur.storage.dataset.documents import deleted_texts, stored_documents
from dastur.storage.dataset.manifest import Manifest
from dastur.storage.inputs.readers import read_records
from dastur.storage.inputs.sources import Source
from dastur.storage.inputs.splits import documents_of, read_split
from dastur.storage.inputs.staging import Staged
from dastur.storage.inputs.tally import key_of, record_digest
from dastur.storage.records import Document, Reject
from dastur.storage.urls import locate

# What is compared of a record. A reject has no id and no text.
MARK = np.dtype([(name, np.uint64) for name in ("record", "digest", "id", "text")])


class SplitGone(DasturError):
    """A deletion or a later run has removed what this round staged."""


class Comparison:
    """It reads a source's records again only where their digest leaves a question open.

    Attributes:
        changed: The files that are new, or give other records than their sources.
        rewritten: Those of the second kind that have not merely grown.
    """

    def __init__(
        self, job: AnnotateJob, manifest: Manifest, staged: Staged, lost: Collection[str]
    ) -> None:
        self._job, self._manifest, self._staged, self._lost = job, manifest, staged, lost
        self._held = held = manifest.sources
        self._tallies = {x: staged.tallies[x] for x in sorted(staged.files.keys() - staged.failed)}
        self.changed = {
            name: tally
            for name, tally in self._tallies.items()
            if name not in held or held[name].digest != tally.digest
        }
        self._new: dict[str, np.ndarray] = {}
        self._old: dict[str, np.ndarray] = {}
        again = [name for name in self.changed if name in held]
        self._load_new(again)
        self._load_old(name for name in again if not self._has_digest_of(name, name))
        self.rewritten = {name for name in again if not self._begins_with(name, name)}

    def origins(self, unread: Collection[str]) -> dict[str, str]:
        """For each file that has moved, its source: a rewritten one, or one of the `unread`."""
        held = self._held
        takers = [name for name in self.changed if name not in held or name in self.rewritten]
        free = dict.fromkeys(sorted({*unread, *self.rewritten} & held.keys()) if takers else ())
        origins: dict[str, str] = {}

        def take(name: str, candidates: Iterable[str]) -> None:
            for old in candidates:
                if old in free and old != name and self._begins_with(name, old):
                    del free[old]
                    if old in self.rewritten or self._has_left(old, name):
                        origins[name] = old
                        return

        equal = defaultdict(list)
        for old in free:
            equal[held[old].digest, basename(old)].append(old)
            equal[held[old].digest, ""].append(old)
        for by_name in (True, False):
            for name in (name for name in takers if name not in origins):
                take(name, equal[self.changed[name].digest, basename(name) if by_name else ""])
        if not (takers := [name for name in takers if name not in origins]):
            return origins
        self._load_old(old for old in free if not held[old].head)
        alike = defaultdict(list)
        for old in sorted(free, key=lambda old: -held[old].documents):
            first = held[old].head or next(iter(self._old[old]["text"].tolist()), 0)
            for text in {first, *deleted_texts(self._manifest, [old])}:
                alike[text].append(old)
        heads = {x: head[1] for x in takers if (head := self.changed[x].head) and head[1] in alike}
        self._load_new(heads)
        self._load_old(old for x in {*heads.values()} for old in alike[x] if self._is_loose(old))
        for name, text in heads.items():
            take(name, alike[text])
        return origins

    def lacking(self, name: str) -> int:
        """How many of a source's documents its file no longer has, by their id or their text."""
        if name not in self.rewritten:
            return 0
        old, new = self._old[name], self._new[name]
        has_id = (old["id"] > 0) & np.isin(old["id"], new["id"])
        missed = np.count_nonzero(~has_id & ~np.isin(old["text"], new["text"]))
        return max(int(missed), self._held[name].documents - self.changed[name].documents)

    def _is_loose(self, old: str) -> bool:
        """An earlier release may have read the same file a little differently."""
        return not (self._held[old].digest and self._held[old].head)

    def _begins_with(self, name: str, old: str) -> bool:
        if self._has_digest_of(name, old):
            return True
        if not self._is_loose(old) or old not in self._old or name not in self._new:
            return False
        marks = (x[["record", "id", "text"]].tolist() for x in (self._old[old], self._new[name]))
        return bool(stored := set(next(marks))) and stored.issubset(next(marks))

    def _has_digest_of(self, name: str, old: str) -> bool:
        """Whether a file's first records add up to a source's digest."""
        entry, tally = self._held[old], self._tallies[name]
        if entry.digest == tally.digest:
            return True
        if not entry.digest or (records := entry.records or 0) >= tally.records:
            return False
        marks = self._new[name]
        total = int(marks["digest"][marks["record"] < records].sum()) + records
        return total % (1 << 64) == int(entry.digest[-16:], 16)

    def _has_left(self, old: str, name: str) -> bool:
        """Whether a source's path is gone, is the file `name` too, or holds something else."""
        entry, (fs, path) = self._held[old], locate(old)
        try:
            source = Source.of(old, fs.info(path))
        except (FileNotFoundError, NotADirectoryError):
            return True
        except Exception:  # What cannot be seen may still be there.
            return False
        if source.is_same_file(self._staged.files[name]):
            return True
        if source.state == entry.stamp:
            return False
        # It may only have been touched, or have grown. Then it still has the texts, in order.
        self._load_old([old])
        texts = self._old[old]["text"].tolist()
        with suppress(DasturError):
            records = read_records(source, self._job.read_options)
            found = (key_of(x.text) for _, x in records if isinstance(x, Document))
            return not all(text in found for text in texts)
        return True

    def _load_new(self, names: Iterable[str]) -> None:
        wanted = {name: array("Q") for name in names if name not in self._new}
        for split in self._staged.splits:
            if any(source in wanted for source, _ in split.pieces):
                if not (content := read_split(self._job.dataset.staging, split)):
                    raise SplitGone
                _note([*documents_of(content.documents), *content.rejects], wanted)
        self._new |= {name: np.frombuffer(marks, MARK) for name, marks in wanted.items()}

    def _load_old(self, names: Iterable[str]) -> None:
        wanted = {name: array("Q") for name in names if name not in self._old}
        whole = sorted(wanted.keys() - self._lost)
        _note(stored_documents(self._job.dataset.folder, self._manifest, whole), wanted)
        self._old |= {name: np.frombuffer(marks, MARK) for name, marks in wanted.items()}


def _note(records: Iterable[Document | Reject], marks: "dict[str, array[int]]") -> None:
    for record in records:
        if (own := marks.get(record.source or "")) is not None:
            number = record.record or 0
            keys = (
                (0, 0) if isinstance(record, Reject) else map(key_of, (record.doc_id, record.text))
            )
            own.extend((number, record_digest(number, record)[0] % (1 << 64), *keys))
