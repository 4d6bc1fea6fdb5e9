import io
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from dastur.cli import main


def test_each_line_is_answered_while_the_input_is_still_open(annotator):
    command = [sys.executable, "-m", "dastur", "terms", "--lines"]
    buffered = os.environ | {"PYTHONUNBUFFERED": ""}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with ThreadPoolExecutor() as pool, subprocess.Popen(command, env=buffered, **pipes) as process:
        try:
            for question in ["کتاب های تازه", "", "از", "قطار\u2028مشهد\x85کی\rآمد\r"]:
                process.stdin.write(f"{question}\n".encode())
                process.stdin.flush()
                answer = pool.submit(process.stdout.readline).result(timeout=60).decode()
                assert answer.splitlines() == [" ".join(annotator.terms([question])[0])]
        finally:
            process.stdin.close()
    assert process.returncode == 0


def test_a_line_that_is_not_utf8_is_named_and_later_answers_keep_their_places(monkeypatch, capsys):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xc7\n" + "کتاب".encode())))
    assert main(["terms", "--lines"]) == 1
    printed, log = capsys.readouterr()
    assert [line.split()[:1] for line in printed.splitlines()] == [[], ["کتاب"]]
    assert "Line 1 is not UTF-8" in log
