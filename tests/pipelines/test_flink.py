"""Jobs on a real Flink cluster of two TaskManagers, which all of these tests share."""

import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import fsspec
import numpy as np
import psutil
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import requests
from apache_beam.options.pipeline_options import PipelineOptions

from dastur.cli import main
from dastur.models.embeddings import vectors_from
from dastur.pipelines.flink import FLINK_OPTIONS

from ..embed.support import invent_sentences
from .support import (
    PATIENCE_SECONDS,
    Server,
    annotate,
    finish,
    labelled_rows,
    lines_of,
    parts,
    require,
    running,
    sentences,
    summaries,
    wait_for,
    write_corpus,
)

pytestmark = pytest.mark.servers

FLINK = Path(__file__).parents[2] / "deploy/flink"
# The tests have a cache folder of their own, but Flink is fetched only once.
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "dastur")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return str(free.getsockname()[1])


class Cluster:
    def __init__(self, work):
        self.port, self._work = free_port(), work
        self.environment = os.environ | {"FLINK_PORT": self.port, "FLINK_WORK": str(work)}
        self.options = self.script("options").splitlines()

    def script(self, verb):
        command = [FLINK / "cluster.sh", verb]
        return subprocess.check_output(command, env=self.environment, text=True)

    def get(self, path):
        return requests.get(f"http://127.0.0.1:{self.port}/{path}", timeout=60).json()

    def state(self, job):
        return self.get(f"jobs/{job}/status")["status"]

    def failures(self, job):
        return self.get(f"jobs/{job}/exceptions")["exceptionHistory"]["entries"]

    def task_managers(self):
        pids = self._work.glob("*/*taskexecutor.pid")
        alive = filter(psutil.pid_exists, map(int, next(pids).read_text().split()))
        return [each for each in map(psutil.Process, alive) if each.status() != "zombie"]

    def cancel_jobs(self):
        for job in self.get("jobs")["jobs"]:
            requests.patch(f"http://127.0.0.1:{self.port}/jobs/{job['id']}", timeout=60)
        wait_for(lambda: self.get("overview")["slots-available"] == 2, interval=0.2)


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Its workers inherit the address and the keys of a MinIO."""
    require("java")
    require("mvn")
    address = ("--address", "127.0.0.1:{port}", tmp_path_factory.mktemp("minio"))
    minio = Server("minio", "server", "--quiet", *address)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        for name, value in {
            "FLINK_CACHE": str(CACHE),
            "MINIO_UPDATE": "off",
            "MINIO_BROWSER": "off",
            "MINIO_ROOT_USER": "dastur",
            "MINIO_ROOT_PASSWORD": "not-a-real-secret",
            "AWS_ACCESS_KEY_ID": "dastur",
            "AWS_SECRET_ACCESS_KEY": "not-a-real-secret",
            "AWS_ENDPOINT_URL": f"http://{minio.address}",
            "AWS_EC2_METADATA_DISABLED": "true",
        }.items():
            patch.setenv(name, value)
        cluster = Cluster(tmp_path_factory.mktemp("flink"))
        cluster.minio = minio
        cluster.script("start")
        yield cluster
        cluster.script("stop")


@pytest.fixture
def flink(cluster):
    yield cluster
    cluster.cancel_jobs()


def job_in(log):
    """The id in the launcher's first line, which must link to the job too."""
    return re.search(r"Flink job (\w{32}) has started. See http://127.0.0.1:\d+/#/.*\1", log)[1]


def documents_added(out):
    return sum(summary["added"]["documents"] for summary in summaries(out))


def test_a_job_from_minio_to_minio_gives_the_rows_of_a_local_run(flink, inbox, tmp_path):
    require("minio")
    texts = [text for *_, text in write_corpus(tmp_path / "large", files=1, lines=400, seed=1)]
    pq.write_table(pa.table({"text": texts}), inbox / "large.parquet", row_group_size=50)
    with flink.minio:
        fsspec.get_filesystem_class("s3").clear_instance_cache()
        store = fsspec.filesystem("s3")
        store.mkdir("corpus")
        store.put(str(inbox), "corpus/in", recursive=True)
        arguments = ["s3://corpus/in", "--split-size=1K", "-o"]
        with running(*arguments, "s3://corpus/out", *flink.options) as process:
            status, log = finish(process)
        assert status == 0, log
        assert main(["annotate", *arguments, str(tmp_path / "local")]) == 0
        rows = labelled_rows("s3://corpus/out")
    assert (len(rows), rows) == (460, labelled_rows(tmp_path / "local"))
    assert "Annotated 460 documents" in log

    # More tasks than files and the job's state reach the readers, and each reader gets several.
    job = job_in(log)
    [reading] = (each for each in flink.get(f"jobs/{job}")["vertices"] if "Reading" in each["name"])
    subtasks = flink.get(f"jobs/{job}/vertices/{reading['id']}")["subtasks"]
    received = [each["metrics"]["read-records"] for each in subtasks]
    assert sum(received) > 4 + 1 and min(received) > 2


def test_a_lost_task_manager_loses_no_row_and_no_count(flink, tmp_path, out):
    expected = write_corpus(tmp_path / "in", files=3, lines=1000)
    with running(tmp_path / "in", "-o", out, "--split-size=1K", *flink.options) as process:
        wait_for(lambda: len(parts(out)) > 4)
        flink.task_managers()[0].kill()
        flink.script("add")
        status, log = finish(process)
    assert status == 0, log
    assert "Flink has restarted the job" in log
    assert re.search(r"Annotating: \d+ of \d+ splits", log)
    assert sentences(out) == expected
    assert "Annotated 3,000 documents" in log


@pytest.mark.parametrize(
    ("name", "expected", "message"),
    [("bad.jsonl", 3, "above --max-rejected"), ("missing.txt", 1, "No file matches")],
)
def test_a_permanent_fault_ends_in_our_own_words_and_is_not_retried(
    flink, inbox, out, name, expected, message
):
    (inbox / "bad.jsonl").write_text('{"text": "باران آمد."}\n' * 9 + "{\n")
    with running(inbox / name, "-o", out, *flink.options) as process:
        status, log = finish(process)
    assert (status, message in log.splitlines()[-1]) == (expected, True), log
    assert len(log.splitlines()) < 8 and "java" not in log
    wait_for(lambda: flink.state(job_in(log)) == "CANCELED")
    vertices = flink.get(f"jobs/{job_in(log)}")["vertices"]
    subtasks = flink.get(f"jobs/{job_in(log)}/vertices/{vertices[0]['id']}")["subtasks"]
    assert {each["attempt"] for each in subtasks} == {0}


def test_a_watch_outlives_its_workers_and_ends_with_its_launcher(flink, inbox, out):
    with running(inbox, "-o", out, "--watch", "--poll=0.5", *flink.options) as process:
        wait_for(lambda: documents_added(out) == 60)
        for task_manager in flink.task_managers():
            for worker in task_manager.children():
                worker.kill()
        (inbox / "later.txt").write_text("باران آمد.\n")
        wait_for(lambda: documents_added(out) == 61)
        process.terminate()
        status, log = finish(process)
    assert (status, sentences(out)) == (128 + signal.SIGTERM, lines_of(inbox)), log
    wait_for(lambda: flink.state(job_in(log)) == "CANCELED")
    assert flink.failures(job_in(log))


def test_ctrl_c_cancels_the_job(flink, inbox, out):
    with running(inbox, "-o", out, "--watch", *flink.options) as process:
        job = job_in(process.stderr.readline())
        process.send_signal(signal.SIGINT)
        assert finish(process)[0] == 130
    wait_for(lambda: flink.state(job) == "CANCELED")


def test_a_restarted_old_job_leaves_the_output_to_the_newer_run(flink, inbox, out):
    arguments = [inbox, "-o", out, "--watch", "--poll=0.5", "--no_wait_until_finish"]
    with running(*arguments, *flink.options) as process:
        job = job_in(finish(process)[1])
    wait_for(lambda: documents_added(out) == 60)
    assert annotate(inbox, "-o", out) == 0
    (inbox / "later.txt").write_text("باران آمد.\n")
    wait_for(lambda: len(flink.failures(job)) > 1, interval=0.5)
    assert all("has taken over" in each["stacktrace"] for each in flink.failures(job))
    assert ((out / "_SUCCESS").exists(), len(sentences(out))) == (True, 60)


def test_embed_gives_the_vectors_of_a_local_run(flink, tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"{' '.join(s)}.\n" for s in invent_sentences(600)))
    command = [sys.executable, "-m", "dastur", "embed", tmp_path / "a.txt", "--workers=1", "-o"]
    for name, options in {"local": [], "flink": flink.options}.items():
        subprocess.run([*command, tmp_path / name, *options], check=True, timeout=PATIENCE_SECONDS)
    assert sorted(os.listdir(tmp_path / "flink")) == ["words.parquet", "words.vec"]  # noqa: PTH208
    found, expected = (vectors_from(str(tmp_path / name), [], 0) for name in ("flink", "local"))
    assert found[0] == expected[0]
    assert np.allclose(found[1], expected[1], atol=1e-4)


def test_loopback_workers_are_refused_on_several_task_managers(flink, inbox, out, capsys):
    options = [each for each in flink.options if not each.startswith("--environment")]
    assert main(["annotate", str(inbox), "-o", str(out), *options, "--environment_type=LOOPBACK"])
    assert "Use --environment_type PROCESS" in capsys.readouterr().err


def test_loopback_workers_run_in_the_launcher_with_one_task_manager(flink, inbox, out):
    options = [each for each in flink.options if not each.startswith("--environment")]
    flink.task_managers()[0].terminate()
    try:
        wait_for(lambda: flink.get("overview")["taskmanagers"] == 1, interval=0.2)
        loopback = ["--environment_type=LOOPBACK", "--parallelism=1"]
        with running(inbox, "-o", out, *options, *loopback) as process:
            status, log = finish(process)
    finally:
        flink.script("add")
    assert (status, sentences(out)) == (0, lines_of(inbox)), log


def test_we_know_the_options_of_the_job_server(flink):
    [jar] = (each.partition("=")[2] for each in flink.options if each.endswith(".jar"))
    with ZipFile(jar) as archive:
        names = filter(re.compile(r".*FlinkPipelineOptions\.class").match, archive.namelist())
        setters = re.findall(rb"set([A-Z]\w+)", b" ".join(map(archive.read, names)))
    declared = {re.sub(r"\B(?=[A-Z])", "_", name.decode()).lower() for name in setters}
    assert "checkpointing_interval" in declared
    assert declared <= {*FLINK_OPTIONS, *PipelineOptions([]).get_all_options()}


def test_the_demo_annotates_the_examples_and_stops_its_cluster(flink, tmp_path, out):
    demo = Cluster(tmp_path)
    shown = subprocess.check_output([FLINK / "demo.sh", out], env=demo.environment, text=True)
    assert "NOUN" in shown
    assert summaries(out)[0]["exit_status"] == 0
    assert not list(tmp_path.glob("*/*.pid"))
    with pytest.raises(requests.ConnectionError):
        demo.get("overview")
