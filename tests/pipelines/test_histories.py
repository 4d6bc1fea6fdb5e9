"""Random histories of an input folder and its dataset, checked against a simple model."""

import itertools
import json
import os
import shutil
import tempfile
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from dastur.errors import DasturError
from dastur.storage.dataset import compaction
from dastur.storage.dataset.dataset import Dataset

from .support import MachineDown, failing_after, job_for, run_phases, sentences, sentences_read

NAMES = st.sampled_from([f"{letter}.jsonl" for letter in "abcd"])
PICK = st.integers(0, 1000)
CORRUPT = None


def by_source(rows):
    found = defaultdict(list)
    for name, record, text in rows:
        found[name].append((record, text))
    return dict(found)


def rows_of(lines):
    return [*enumerate(lines)]


class History(RuleBasedStateMachine):
    """No two contents are alike, so a content under a new name is a move.

    Attributes:
        files: Each file's lines, or CORRUPT.
        held: The model of the dataset: each source's lines, and which of them have rows.
        begun: The contents of each source that killed runs may have begun to annotate.
    """

    def __init__(self):
        super().__init__()
        self.root = Path(tempfile.mkdtemp())
        self.inbox, self.out = self.root / "in", self.root / "out"
        self.inbox.mkdir()
        self.job = job_for(self.inbox, "-o", self.out, "--layers=pos", "--allow-empty")
        self.files, self.held, self.begun, self.calls = {}, {}, defaultdict(list), []
        self.numbers = itertools.count(1)

    def teardown(self):
        shutil.rmtree(self.root)

    def lines(self, count):
        return [f"او {next(self.numbers)} کتاب خرید." for _ in range(count)]

    def write(self, name, lines):
        self.files[name] = lines
        records = self.lines(2) if lines is CORRUPT else [json.dumps({"text": x}) for x in lines]
        (self.inbox / name).write_text("".join(f"{record}\n" for record in records))
        self.touch_file(name)

    def touch_file(self, name):
        os.utime(self.inbox / name, (0, next(self.numbers)))

    def one(self, pick):
        return sorted(self.files)[pick % len(self.files)]

    @initialize()
    def start(self):
        self.write("a.jsonl", self.lines(4))
        self.write("b.jsonl", self.lines(1))
        self.run(prune=False, split_size=60)

    @rule(name=NAMES, count=st.integers(1, 5))
    def add_or_rewrite(self, name, count):
        self.write(name, self.lines(count))

    @precondition(lambda self: self.files)
    @rule(pick=PICK, change=st.sampled_from(["append", "corrupt", "touch", "delete"]))
    def change(self, pick, change):
        name = self.one(pick)
        if change == "append":
            self.write(name, (self.files[name] or []) + self.lines(2))
        elif change == "corrupt":
            self.write(name, CORRUPT)
        elif change == "touch":
            self.touch_file(name)
        else:
            del self.files[name]
            (self.inbox / name).unlink()

    @precondition(lambda self: self.files)
    @rule(pick=PICK, name=NAMES)
    def move(self, pick, name):
        old = self.one(pick)
        self.files[name] = self.files.pop(old)
        (self.inbox / old).rename(self.inbox / name)

    @rule()
    def upgrade(self):
        self.job = replace(self.job, release=f"1.{next(self.numbers)}.0")

    @rule(prune=st.booleans(), split_size=st.sampled_from([1, 60, None]))
    def run(self, prune, split_size):
        summary = run_phases(self.next_job(prune, split_size), calls=self.calls)
        assert (summary.exit_status == 0) == (CORRUPT not in self.files.values())
        self.check(prune, has_finished=True)
        assert sentences(self.out) == sentences_read(self.out)
        footers = [pq.read_metadata(part).metadata for part in self.out.glob("*.parquet")]
        assert {json.loads(each[b"dastur"])["release"] for each in footers} == {self.job.release}
        assert not [*self.out.glob("_staging/*")]
        self.begun.clear()

    @rule()
    def prune_while_unmounted(self):
        files, self.files = self.files, {}
        away = self.inbox.rename(self.root / "away")
        self.run(prune=True, split_size=None)
        away.rename(self.inbox)
        self.files = files
        self.calls.clear()

    @rule(prune=st.booleans(), split_size=st.sampled_from([1, 60]), steps=st.integers(0, 24))
    def kill(self, prune, split_size, steps):
        with failing_after(steps), suppress(MachineDown):
            run_phases(self.next_job(prune, split_size))
        self.check(prune, has_finished=False)

    @precondition(lambda self: self.calls)
    @rule(pick=PICK)
    def repeat_a_step_late(self, pick):
        """The steps of the last two runs that finished, whatever has happened since."""
        before, was_complete = sentences_read(self.out), Dataset(self.out).is_complete()
        with suppress(DasturError):
            self.calls[-1 - pick % min(len(self.calls), 20)]()
        assert sentences_read(self.out) == before
        assert not was_complete or sentences(self.out) == before

    def next_job(self, prune, split_size):
        run = f"run{next(self.numbers)}"
        return replace(self.job, run=run, prune=prune, split_size=split_size)

    def check(self, prune, has_finished):
        """Each source is as it was or as it should become, and the model follows."""
        seen = by_source(sentences_read(self.out))
        sound = {name: lines for name, lines in self.files.items() if lines is not CORRUPT}
        for name, lines in sound.items():
            self.begun[name].append(lines)
        arrived = [
            lines
            for name, lines in sound.items()
            if seen.get(name) == rows_of(lines) and self.held.get(name) != (lines, rows_of(lines))
        ]
        for name in {*seen, *self.held, *sound}:
            lines, before = self.held.pop(name, ([], []))
            rows, is_unnamed = seen.get(name, []), name not in self.files
            is_pruned = is_unnamed and prune and self.files
            if name in sound and has_finished:
                assert rows == rows_of(sound[name])
            elif is_unnamed and (lines in arrived or (is_pruned and has_finished)):
                assert rows == []
            elif rows != before and not rows:
                assert is_pruned or (is_unnamed and any(x in arrived for x in self.begun[name]))
            elif rows != before and rows != rows_of(sound.get(name, [])):
                assert before != rows_of(lines) or not lines  # Nothing whole was there.
                assert len(rows) >= len(before)
            if rows:
                contents = [*self.begun[name], lines]
                lines = next(each for each in contents[::-1] if {*rows} <= {*rows_of(each)})
                self.held[name] = lines, rows


@pytest.fixture(autouse=True)
def _merge_often(monkeypatch):
    monkeypatch.setattr(compaction, "FAN_IN", 2)


History.TestCase.settings = settings(max_examples=30, stateful_step_count=25)
TestHistory = History.TestCase
