"""A runner behind a job service, here Beam's own, with the workers across gRPC."""

import sys

import pytest

from .support import Server, annotate, finish, labelled_rows, running, summaries

pytestmark = pytest.mark.servers

JOB_SERVICE = "apache_beam.runners.portability.local_job_service_main"


@pytest.fixture(scope="module")
def portable():
    with Server(sys.executable, "-m", JOB_SERVICE, "--port", "{port}") as service:
        endpoint = f"--job_endpoint={service.address}"
        yield ["--runner=PortableRunner", endpoint, "--environment_type=LOOPBACK"]


def test_a_portable_runner_gives_the_rows_of_a_local_run(portable, inbox, tmp_path):
    (inbox / "bad.jsonl").write_text("{\n")
    annotate(inbox, "-o", tmp_path / "local", "--split-size", "1K")
    with running(inbox, "-o", tmp_path / "out", "--split-size", "1K", *portable) as process:
        status, log = finish(process)
    assert status == 3, log
    assert len(labelled_rows(tmp_path / "out")) == 60
    assert labelled_rows(tmp_path / "out") == labelled_rows(tmp_path / "local")
    assert summaries(tmp_path / "out")[0]["added"] == summaries(tmp_path / "local")[0]["added"]


def test_a_mistake_ends_in_one_clear_line(portable, inbox, out):
    message = "No file matches /missing. Add --allow-empty if that is expected."
    with running(inbox, "/missing", "-o", out, *portable) as process:
        status, log = finish(process)
    assert (status, log.splitlines()[-1]) == (1, f"dastur: {message}")
