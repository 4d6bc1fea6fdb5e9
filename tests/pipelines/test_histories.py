"""Random histories of an input folder and its dataset, checked against what users are promised."""

import itertools
import shutil
import tempfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from dastur.errors import DasturError
from dastur.pipelines.annotate import gathering, phases
from dastur.storage.dataset import compaction
from dastur.storage.dataset.dataset import Dataset, now

from .support import (
    MachineDown,
    command,
    failing_after,
    job_for,
    run_phases,
    sentences,
    sentences_read,
    write_lines,
)
from .test_feed import apply
from .test_phases import up_to_the_splits

NAMES = st.sampled_from([f"{letter}.jsonl" for letter in "abcd"])
PICK = st.integers(0, 1000)
CHANGES = ["append", "corrupt", "touch", "unlink", "shrink", "empty"]
CORRUPT = None


def by_source(rows):
    found = defaultdict(list)
    for name, record, text in rows:
        found[name].append((record, text))
    return dict(found)


class History(RuleBasedStateMachine):
    """A file may lose no document at all without being asked about, so any loss is a fault.

    Attributes:
        files: Each file's texts, or CORRUPT.
        seen: What a reader found after the last step.
        deleted: The texts that were deleted.
        late: The steps of runs that have finished or been displaced, to be done at any time.
    """

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.inbox, self.out = self.root / "in", self.root / "out"
        self.job = job_for(self.inbox, "-o", self.out, "--layers=pos", "--allow-empty")
        self.files, self.seen, self.deleted, self.late = {}, {}, set(), []
        self.numbers = itertools.count(1)

    def teardown(self):
        if self.seen:
            self.follow()
        shutil.rmtree(self.root)

    def texts(self, count):
        return [f"او {next(self.numbers)} کتاب خرید." for _ in range(count)]

    def write(self, name, texts):
        self.files[name] = texts
        records = [{"id": text.split()[1], "text": text} for text in texts or ()]
        write_lines(self.inbox / name, self.texts(2) if texts is CORRUPT else records)

    def one(self, pick):
        return sorted(self.files)[pick % len(self.files)]

    @initialize(ids=st.sampled_from(["latest", "place"]))
    def start(self, ids):
        self.ids, self.index, self.since = f"--ids={ids}", {}, now()
        self.write("a.jsonl", self.texts(4))
        self.write("b.jsonl", self.texts(1))
        self.run(asked=None, split_size=60)
        self.follow()

    @rule(name=NAMES, count=st.integers(1, 5))
    def add_or_reuse_a_name(self, name, count):
        self.write(name, self.texts(count))

    @precondition(lambda self: self.files)
    @rule(pick=PICK, change=st.sampled_from(CHANGES))
    def change(self, pick, change):
        texts = self.files[name := self.one(pick)] or []
        changed = {
            "append": texts + self.texts(2),
            "shrink": texts[1:],
            "empty": [],
            "touch": texts,
        }
        self.write(name, changed.get(change, CORRUPT))
        if change == "unlink":
            del self.files[name]
            (self.inbox / name).unlink()

    @precondition(lambda self: self.files)
    @rule(pick=PICK, name=NAMES, how=st.sampled_from(["move", "copy", "rotate"]))
    def give_another_name(self, pick, name, how):
        self.write(name, self.files[old := self.one(pick)])
        if how == "rotate":
            self.write(old, self.texts(2))
        elif how == "move" and old != name:
            del self.files[old]
            (self.inbox / old).unlink()

    @rule()
    def upgrade(self):
        layers = ("ezafe",) if self.job.spec.layers == ("pos",) else ("pos",)
        self.job = replace(self.job, spec=replace(self.job.spec, layers=layers))
        self.run(asked="overwrite", split_size=60)

    @rule(
        asked=st.sampled_from([None, None, "prune", "overwrite"]),
        split_size=st.sampled_from([1, 60, None]),
    )
    def run(self, asked, split_size):
        before = self.seen
        summary = run_phases(self.next_job(asked, split_size), calls=self.late)
        self.check(asked)
        assert sentences(self.out) == sentences_read(self.out)
        assert not [*self.out.glob("_staging/*")]
        failed = {name.rpartition("/")[2] for name in summary.files_failed}
        assert (summary.exit_status == 0) == (not failed)
        for name, texts in self.files.items():
            if name not in failed:
                assert self.seen.get(name, []) == self.rows_of(texts)
            elif texts is not CORRUPT:  # It was refused, which takes a reason.
                assert not {text for _, text in before[name]} <= {*texts}
        gone = sum(map(len, before.values())) + summary.added.documents
        assert summary.documents_removed <= gone - sum(map(len, self.seen.values())) or self.killed
        self.killed = False

    killed = False

    @rule(split_size=st.sampled_from([1, 60]), steps=st.integers(0, 24))
    def kill(self, split_size, steps):
        with failing_after(steps), suppress(MachineDown):
            run_phases(self.next_job(None, split_size))
        self.check(None)
        self.killed = True

    @rule()
    def begin_a_run_that_stalls(self):
        changes, tasks = up_to_the_splits(job := self.next_job(None, 60))

        def go_on():
            for task in tasks:
                phases.annotate_split(job, task)
            phases.commit(job, changes)

        self.late.append(go_on)
        self.killed = True

    @precondition(lambda self: self.late)
    @rule(pick=PICK)
    def go_on_late(self, pick):
        with suppress(DasturError):
            self.late[-1 - pick % min(len(self.late), 12)]()
        self.check(None)

    @precondition(lambda self: self.seen)
    @rule(pick=PICK)
    def delete(self, pick):
        texts = sorted(text for rows in self.seen.values() for _, text in rows)
        self.deleted.add(text := texts[pick % len(texts)])
        assert command("delete", self.out, "--where", f"text = '{text}'")[0] == 0
        self.check(None)

    @rule()
    def move_to_a_copy_made_without_deleting(self):
        copy = shutil.copytree(self.out, self.root / "copy", dirs_exist_ok=True)
        assert by_source(sentences_read(copy)) == self.seen

    def follow(self):
        apply(self.index, self.out, self.ids, "--since", self.since)
        since, self.since = self.since, Dataset(self.out).manifest().committed
        if since != self.since:  # A full export of the same snapshot gives the same.
            self.full = {}
            apply(self.full, self.out, self.ids)
        assert self.index == self.full

    @rule()
    def feed_the_index(self):
        self.follow()

    def next_job(self, asked, split_size):
        chosen = {asked: True} if asked else {}
        return replace(
            self.job, run=f"run{next(self.numbers)}", started=now(), split_size=split_size, **chosen
        )

    def rows_of(self, texts):
        return [(record, text) for record, text in enumerate(texts) if text not in self.deleted]

    def check(self, asked):
        """No text has left unasked, no deleted one is back, and no row is doubled."""
        before, self.seen = self.seen, by_source(rows := sentences_read(self.out))
        held = {text for *_, text in rows}
        assert len({row[:2] for row in rows}) == len(rows)
        assert not {text for *_, text in sentences(self.out)} & self.deleted
        assert not Dataset(self.out).is_complete() or sentences(self.out) == rows
        for name, earlier in before.items():
            may_lose = asked == ("overwrite" if name in self.files else "prune")
            assert may_lose or {text for _, text in earlier} - self.deleted <= held
        for name, own in self.seen.items():
            if name not in before and own and name in self.files:  # A gone twin has moved here.
                twins = [x for x in self.seen if before.get(x) == own and x not in self.files]
                assert len(twins) < sum(x == own for x in before.values()) or not twins


@pytest.fixture(autouse=True)
def _merge_often_and_allow_no_loss(monkeypatch):
    monkeypatch.setattr(compaction, "FAN_IN", 2)
    monkeypatch.setattr(gathering, "FEW_DOCUMENTS", 0)
    monkeypatch.setattr(gathering, "SMALL_SHARE", 0)


History.TestCase.settings = settings(max_examples=20, stateful_step_count=25)
TestHistory = History.TestCase
