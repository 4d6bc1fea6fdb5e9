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


def test_annotating_with_a_dictionary_changes_no_setting(tmp_path):
    (tmp_path / "words.csv").write_text("form,lemma\nخانه,خانه\n", encoding="utf-8")
    book = Workbook()
    for row in (["form", "lemma"], ["خانه", "خانه"]):
        book.active.append(row)
    book.save(tmp_path / "words.xlsx")
    command = [sys.executable, "-c", HOST, tmp_path / "words.csv", tmp_path / "words.xlsx"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.stdout == "[]\n", result.stderr
