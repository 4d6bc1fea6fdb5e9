"""Small corpora, ways to run the command, and ways to look at its output."""

import gzip
import io
import itertools
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
from argparse import ArgumentParser
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from functools import cache, partial

import fsspec
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from dastur.cli import main
from dastur.cli.annotate import add_arguments, job_of
from dastur.models import folder as models
from dastur.models.folder import identify
from dastur.pipelines.annotate import phases
from dastur.pipelines.local import Workers
from dastur.storage.dataset.reader import Reader
from dastur.storage.folder import Folder

# The whole graph, as a cluster would get it, in this process, which keeps the model loaded.
IN_PROCESS = ["--runner", "DirectRunner"]
COMMAND = [sys.executable, "-m", "dastur", "annotate"]
PATIENCE_SECONDS = 180
_TIMES = itertools.count(1)
_default_model = cache(partial(identify, None))

SUBJECTS = ["دختر کوچک", "معلم مدرسه", "همسایه", "برادر من", "راننده"]
OBJECTS = ["کتاب تازه", "نامه", "در خانه", "میز چوبی"]
VERBS = ["دید", "خرید", "آورد", "فروخت"]


def write_corpus(folder, *, files=3, lines=20, seed=0):
    """Text files of one plain sentence a line. Gives the rows that they should become."""
    pick = random.Random(seed).choice
    folder.mkdir(parents=True, exist_ok=True)
    for index in range(files):
        text = "".join(
            f"{pick(SUBJECTS)} {pick(OBJECTS)} را {pick(VERBS)}.\n" for _ in range(lines)
        )
        (folder / f"{index}.txt").write_text(text)
    return lines_of(folder)


def numbered(start, stop):
    """Texts that all differ."""
    return [f"او {number} کتاب خرید." for number in range(start, stop)]


def write_lines(path, lines):
    """A dict is written as JSON. The timestamp is new however soon this is called again."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = (line if isinstance(line, str) else json.dumps(line) for line in lines)
    path.write_text("".join(f"{line}\n" for line in lines))
    os.utime(path, (0, next(_TIMES)))
    return path


def is_anywhere_in(out, text):
    """Whether any file of a folder holds the text, however it is packed."""

    def unpacked(path):
        content = path.read_bytes()
        if path.suffix == ".parquet":
            return str(pq.ParquetFile(path).read().to_pydict()).encode() + content
        if path.suffix in (".split", ".arrow"):
            return str(pa.ipc.open_file(content).read_all().to_pydict()).encode()
        return gzip.decompress(content) if path.suffix == ".gz" else content

    return any(text.encode() in unpacked(path) for path in out.rglob("*") if path.is_file())


def lines_of(folder):
    return sorted(
        (path.name, number, line)
        for path in folder.glob("*.txt")
        for number, line in enumerate(path.read_text().splitlines())
    )


@pytest.fixture(autouse=True)
def _less_waiting(monkeypatch):
    """In this process no write waits for the disk, and the default model's files are checked once.

    No test cuts the power or changes that model, and the commands that tests start do it all.
    """
    monkeypatch.setattr(os, "fsync", lambda _: None)
    monkeypatch.setattr(models, "identify", lambda x: identify(x) if x else _default_model())


def without_workers(*arguments):
    """A command, with its workers' share done in this process too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Workers, "start", lambda *_: None)
        patch.setattr(
            Workers, "map", lambda x, work, tasks: enumerate(work(x.job, y) for y in tasks)
        )
        return main([*map(str, arguments)])


annotate = partial(without_workers, "annotate")


def command(*arguments):
    """The exit status and the output of another command."""
    with redirect_stdout(output := io.TextIOWrapper(io.BytesIO(), write_through=True)):
        return main([*map(str, arguments)]), output.buffer.getvalue().decode()


def job_for(*arguments, **changes):
    """The job that a command line describes."""
    add_arguments(parser := ArgumentParser())
    return replace(job_of(parser.parse_args(list(map(str, arguments)))), **changes)


def run_phases(job, planned=None, *, calls=None):
    """One round, with no runner. `calls` collects each step, so that it can be done again."""

    def call(phase, *arguments):
        if calls is not None:
            calls.append(partial(phase, job, *arguments))
        return phase(job, *arguments)

    plan, groups = planned or call(phases.plan)
    work, tasks = call(phases.gather, plan, [call(phases.stage, group) for group in groups])
    for task in tasks:
        call(phases.annotate_split, task)
    return call(phases.commit, work)


class MachineDown(BaseException):
    """No handler gets to clean up after it."""


@contextmanager
def failing_after(steps):
    """Let this many changes to the output happen, and no more."""
    count = itertools.count()

    def failing(change):
        def wrapper(*arguments):
            if next(count) >= steps:
                raise MachineDown("The machine went down.")
            return change(*arguments)

        return wrapper

    with pytest.MonkeyPatch.context() as patch:
        for name in ("write", "create", "remove"):
            patch.setattr(Folder, name, failing(getattr(Folder, name)))
        yield


def read_rows(output):
    """What any Parquet reader finds at OUT/*.parquet."""
    rows = []
    with fsspec.open_files(f"{output}/*.parquet", skip_instance_cache=True) as files:
        for file in files:
            rows += pq.ParquetFile(file).read().to_pylist()
    return sorted(rows, key=lambda row: (row["source"], row["record"], row["sentence"]))


def labelled_rows(output):
    """The same, but for when they were made."""
    return [row | {"added": None} for row in read_rows(output)]


def sentences(output):
    rows = read_rows(output)
    return sorted((row["source"].rpartition("/")[2], row["record"], row["text"]) for row in rows)


def sentences_read(output):
    """The same, as dastur's own commands see them."""
    tables = Reader(output).map(pa.Table.to_pylist, ["source", "record", "text"])
    rows = itertools.chain.from_iterable(tables)
    return sorted((row["source"].rpartition("/")[2], row["record"], row["text"]) for row in rows)


def parts(output):
    return {path.name for path in output.glob("*.parquet")}


def summaries(output):
    return [json.loads(path.read_text()) for path in sorted(output.glob("_runs/*.json"))]


def wait_for(condition, *, interval=0.02):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(interval)
    return found


@contextmanager
def running(*arguments, **options):
    """The command in a process group of its own, as a shell would start it."""
    words = [*COMMAND, *map(str, arguments)]
    # The tests may themselves be a background job, whose children would ignore Ctrl-C.
    options["preexec_fn"] = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options |= {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with psutil.Popen(words, **options) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                process.kill()


def finish(process):
    """The exit status and the log. The log ends only once every worker has ended too."""
    log = process.communicate(timeout=PATIENCE_SECONDS)[1]
    return process.returncode, log


def require(program):
    """A program's path. Without it a test is skipped, except in CI."""
    if not (path := shutil.which(program)):
        give_up = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
        give_up(f"{program} is not installed. See .ci/servers.")
    return path


class Server:
    """A program that listens on a loopback port, which fills the `{port}` in its command."""

    def __init__(self, *command):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self._command = [str(word).format(port=self.port) for word in command]

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL)
        wait_for(self._is_listening)
        return self

    def stop(self, *exception):
        self._process.kill()
        self._process.wait()

    __enter__, __exit__ = start, stop

    def _is_listening(self):
        assert self._process.poll() is None, f"{self._command[0]} did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0
