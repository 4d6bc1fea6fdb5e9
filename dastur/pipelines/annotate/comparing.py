"""Compares the files that were read with the sources: which have moved, and which shrunk."""

from array import array
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from posixpath import basename

import numpy as np

from dastur.errors import DasturError
from dastur.pipelines.annotate.planning import AnnotateJob
from dastur.storage.dataset.manifest import Manifest
from dastur.storage.dataset.removal import deleted_texts
from dastur.storage.dataset.scanner import stored_documents
from dastur.storage.inputs.readers import read_records
from dastur.storage.inputs.sources import Source
from dastur.storage.inputs.splits import raw_documents_of, read_split
from dastur.storage.inputs.staging import Staged
from dastur.storage.inputs.tally import record_digest, text_key
from dastur.storage.records import RawDocument, Reject
from dastur.storage.urls import is_web, locate

# What is compared of a record. A reject has no id and no text.
MARK = np.dtype([("record", "i8"), ("digest", "u8"), ("id", "i8"), ("text", "i8")])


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
        self.changed = {
            name: staged.tallies[name]
            for name in sorted(staged.files.keys() - staged.failed.keys())
            if name not in held or held[name].digest != staged.tallies[name].digest
        }
        self._new: dict[str, np.ndarray] = {}
        self._old: dict[str, np.ndarray] = {}
        again = [name for name in self.changed if name in held]
        self._load_new(again)
        unsure = [x for x in again if _digest(held[x].digest) not in self._beginnings(x)]
        self._load_old(unsure)
        self.rewritten = {name for name in unsure if not self._resembles(name, name)}

    def origins(self, unread: Collection[str]) -> dict[str, str]:
        """For each file that has moved, its source: a rewritten one, or one of the `unread`."""
        held, origins = self._held, dict[str, str]()
        takers = dict.fromkeys(x for x in self.changed if x not in held or x in self.rewritten)
        free = {*unread, *self.rewritten} & held.keys() if takers else set()
        self._load_old(old for old in free if not held[old].head)
        # By digest and by first text, each with the source's file name and without.
        equal: dict[tuple[int, str], deque[str]] = defaultdict(deque)
        alike: dict[tuple[int, str], list[str]] = defaultdict(list)
        for old in sorted(free):
            firsts = [held[old].head] if held[old].head else self._old[old]["text"][:1].tolist()
            for filename in (basename(old), ""):
                equal[_digest(held[old].digest), filename].append(old)
                for text in {*firsts, *deleted_texts(self._manifest, [old])}:
                    alike[text, filename] += [old] * self._is_loose(old)

        def take(name: str, candidates: Iterable[str]) -> None:
            for old in filter(free.__contains__, candidates):
                free.remove(old)
                if old in self.rewritten or self._has_left(old, name):
                    origins[name] = old
                    del takers[name]
                    return

        def with_digests(digests: Iterable[int], filename: str) -> Iterator[str]:
            for digest in digests:
                while queue := equal.get((digest, filename)):
                    yield queue.popleft()

        for by_name in (True, False):
            for name in [*takers]:
                whole = _digest(self.changed[name].digest)
                take(name, with_digests([whole], basename(name) * by_name))
        heads = {x: head[1] for x in takers if (head := self.changed[x].head)}
        heads = {name: text for name, text in heads.items() if (text, "") in alike}
        self._load_new(heads)
        self._load_old(old for text in {*heads.values()} for old in alike[text, ""])
        for name, text in heads.items():
            loose = chain(alike[text, basename(name)], alike[text, ""])
            similar = (old for old in loose if old in free and self._resembles(name, old))
            take(name, chain(with_digests(self._beginnings(name), ""), similar))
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

    def _resembles(self, name: str, old: str) -> bool:
        """Whether a file has each document of a loose source, at its place."""
        if not self._is_loose(old):
            return False
        stored, read = (x[["record", "id", "text"]] for x in (self._old[old], self._new[name]))
        return bool(len(stored)) and {*stored.tolist()}.issubset(read.tolist())

    def _beginnings(self, name: str) -> list[int]:
        """The digests that a file had as it grew, the latest first."""
        marks, tally = np.sort(self._new[name]), self.changed[name]
        lengths = np.arange(tally.records, marks["record"].min(initial=tally.records), -1)
        sums = marks["digest"].cumsum()[marks["record"].searchsorted(lengths) - 1]
        return (sums + lengths.astype(np.uint64)).tolist()

    def _has_left(self, old: str, name: str) -> bool:
        """Whether a source's path is gone, is the file `name` too, or holds something else."""
        try:
            fs, path = locate(old)
            source = Source.of(old, fs.info(path))
        except (FileNotFoundError, NotADirectoryError):
            return not (is_web(old) and "#" in old)  # Its name hides the URL's query.
        except Exception:  # What cannot be seen may still be there.
            return False
        if source.is_same_file(self._staged.files[name]):
            return True
        if source.state == self._held[old].stamp:
            return False
        # It may only have been touched, or have grown. Then it still has the texts, in order.
        self._load_old([old])
        texts = self._old[old]["text"].tolist()
        with suppress(DasturError):
            records = read_records(source, self._job.read_options)
            found = (text_key(x.text) for _, x in records if isinstance(x, RawDocument))
            return not all(text in found for text in texts)
        return True

    def _load_new(self, names: Iterable[str]) -> None:
        wanted = {name: array("Q") for name in names if name not in self._new}
        for split in self._staged.splits:
            if any(source in wanted for source, _ in split.pieces):
                if not (content := read_split(self._job.dataset.staging, split)):
                    raise SplitGone
                _note([*raw_documents_of(content.documents), *content.rejects], wanted)
        self._new |= {name: np.frombuffer(marks, MARK) for name, marks in wanted.items()}

    def _load_old(self, names: Iterable[str]) -> None:
        wanted = {name: array("Q") for name in names if name not in self._old}
        whole = sorted(wanted.keys() - self._lost)
        _note(stored_documents(self._job.dataset.folder, self._manifest, whole), wanted)
        self._old |= {name: np.frombuffer(marks, MARK) for name, marks in wanted.items()}


def _digest(digest: str) -> int:
    """Its low bits, which are those of the sum of its records' low bits."""
    return int(digest[-16:] or "-1", 16)


def _note(records: Iterable[RawDocument | Reject], marks: "dict[str, array[int]]") -> None:
    for record in records:
        if (own := marks.get(record.source or "")) is not None:
            digest, _ = record_digest(number := record.record or 0, record)
            known_by = (None, None) if isinstance(record, Reject) else (record.doc_id, record.text)
            own.extend((number, digest % (1 << 64), *map(text_key, known_by)))
