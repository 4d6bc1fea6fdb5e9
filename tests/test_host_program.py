"""Importing and using dastur changes no global setting of the program around it."""

import subprocess
import sys

from openpyxl import Workbook

HOST = """
import csv, gc, locale, logging, os, random, signal, sys, warnings
import numpy, onnxruntime, openpyxl, pyarrow, requests, scipy.sparse  # They have their own ways.

def settings():
    root = logging.getLogger()
    return {
        "csv": (csv.field_size_limit(), csv.list_dialects()),
        "gc": (gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()),
        "warnings": list(warnings.filters),
        "logging": (root.level, list(root.handlers), list(root.filters)),
        "environment": dict(os.environ),
        "signals": (signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)),
        "python": (sys.getrecursionlimit(), sys.stdout.encoding, locale.setlocale(locale.LC_ALL)),
        "random": (random.getstate(), numpy.random.get_state()[1].tolist()),
        "numbers": (numpy.geterr(), pyarrow.cpu_count()),
    }

before = settings()
import dastur
for dictionary in sys.argv[1:]:
    dastur.load(dictionary=dictionary).annotate(["او به خانه رفت."])
print([name for name, setting in settings().items() if setting != before[name]])
"""


def test_annotate_changes_no_setting_that_beam_does_not():
    beam = """if True:
        import apache_beam as beam
        from apache_beam.runners.portability.fn_api_runner import FnApiRunner
        def run(transform):
            with beam.Pipeline(FnApiRunner()) as pipeline:
                pipeline | beam.Create(["او رفت."], reshuffle=False) | transform
        run(beam.Map(len))
    """

    def changed_by(use):
        script = f"{beam}\n{HOST}".replace("import dastur\n", f"{use}\n")
        return subprocess.check_output([sys.executable, "-c", script], text=True)

    ours = changed_by("from dastur.transforms import Annotate; run(Annotate())")
    assert ours == changed_by("run(beam.Map(len))")


def test_annotating_with_a_dictionary_changes_no_setting(tmp_path):
    (tmp_path / "words.csv").write_text("form,lemma\nخانه,خانه\n", encoding="utf-8")
    book = Workbook()
    for row in (["form", "lemma"], ["خانه", "خانه"]):
        book.active.append(row)
    book.save(tmp_path / "words.xlsx")
    command = [sys.executable, "-c", HOST, tmp_path / "words.csv", tmp_path / "words.xlsx"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "[]\n", result.stderr
