"""`dastur delete`: the text is gone, stays gone, and takes nothing else with it."""

import itertools
import shutil
from contextlib import suppress
from pathlib import Path

import pytest

from dastur.pipelines.annotate import phases

from .support import (
    MachineDown,
    annotate,
    command,
    failing_after,
    is_anywhere_in,
    job_for,
    numbered,
    read_rows,
    sentences,
    sentences_read,
    summaries,
    write_lines,
)
from .test_phases import up_to_the_splits

SECRET = "راز او فاش شد."
RECORDS = [
    {"id": "1", "text": "باران آمد."},
    {"id": "2", "text": f"هوا سرد شد.\n{SECRET}"},
    {"id": "3", "text": "برف بارید."},
]
LEFT = [("a.jsonl", 0, "باران آمد."), ("a.jsonl", 2, "برف بارید.")]


@pytest.fixture
def path(tmp_path, out):
    annotate(path := write_lines(tmp_path / "in/a.jsonl", RECORDS), "-o", out)
    return path


def delete(out, where="text like 'راز%'", *options):
    status, output = command("delete", out, "--where", where, *options)
    assert status == 0
    return output


def test_a_whole_document_goes_without_its_input_and_nothing_is_renumbered(path, out):
    before = read_rows(out)
    path.unlink()
    assert delete(out, "doc_id = '2'", "--dry-run") == (
        f"file://{path}\t1\t2\nWould delete 1 document.\n"
    )
    assert (read_rows(out), is_anywhere_in(out, SECRET)) == (before, True)
    assert [delete(out), delete(out)] == ["Deleted 1 document.\n", "Deleted 0 documents.\n"]
    assert read_rows(out) == [row for row in before if row["doc_id"] != "2"]
    assert (is_anywhere_in(out, SECRET), (out / "_SUCCESS").exists()) == (False, True)


@pytest.mark.parametrize("has_ids", [True, False])
def test_it_stays_gone_through_reruns_moves_and_upgrades(tmp_path, out, has_ids):
    records = [record if has_ids else {"text": record["text"]} for record in RECORDS]
    inbox = write_lines(tmp_path / "in/a.jsonl", records).parent
    annotate(inbox, "-o", out)
    delete(out)
    write_lines(inbox / "a.jsonl", [{"text": "باد وزید."}, *records])
    assert annotate(inbox, "-o", out) == 0
    assert summaries(out)[-1]["documents_withheld"] == 1
    (inbox / "a.jsonl").unlink()
    write_lines(inbox / "b.jsonl", [{"text": "باد وزید."}, *records, {"text": "رود یخ بست."}])
    for options in ([], ["--layers=pos", "--overwrite"]):
        assert annotate(inbox, "-o", out, *options) == 0
        assert [record for _, record, _ in sentences(out)] == [0, 1, 3, 4]
        assert not is_anywhere_in(out, SECRET)


def test_an_edited_copy_under_its_id_and_a_true_copy_elsewhere_stay_gone(path, out):
    delete(out)
    write_lines(path, [RECORDS[0], {"id": "2", "text": f"{SECRET} افسوس."}, RECORDS[2]])
    write_lines(path.with_name("b.jsonl"), [{"id": "2", "text": "باد وزید."}, RECORDS[1]])
    annotate(path.parent, "-o", out)
    assert sentences(out) == [*LEFT, ("b.jsonl", 0, "باد وزید.")]


def test_a_twin_that_was_not_chosen_stays(path, out):
    write_lines(path, [*RECORDS, RECORDS[1]])
    write_lines(path.with_name("b.jsonl"), RECORDS)
    annotate(path.parent, "-o", out)
    delete(out, "source like '%a.jsonl' and record = 1")
    left = sentences(out)
    annotate(path.parent, "-o", out, "--layers=pos", "--overwrite")
    assert (sentences(out), [text for *_, text in left].count(SECRET)) == (left, 2)


@pytest.mark.parametrize("done", [0, 1, 100])
def test_a_run_at_work_goes_on_and_does_nothing_twice(path, out, monkeypatch, done):
    lines = write_lines(path.with_name("b.txt"), numbered(0, 30)).read_text().splitlines()
    changes, tasks = up_to_the_splits(job := job_for(path.parent, "-o", out, "--split-size=200"))
    published, publish = [], phases._publish
    monkeypatch.setattr(phases, "_publish", lambda *x: published.append(publish(*x)))
    for task in tasks[:done]:
        phases.annotate_split(job, task)
    delete(out)
    for task in tasks[done:]:
        phases.annotate_split(job, task)
    assert (phases.commit(job, changes).exit_status, len(published)) == (0, len(tasks))
    assert sentences(out) == [*LEFT, *(("b.txt", *each) for each in enumerate(lines))]


@pytest.mark.parametrize("is_annotated", [False, True])
def test_unfinished_work_loses_the_text_too_and_its_run_still_succeeds(path, out, is_annotated):
    write_lines(path, [*RECORDS, {"text": "باد وزید."}])
    changes, [task] = up_to_the_splits(job := job_for(path, "-o", out))
    if is_annotated:
        phases.annotate_split(job, task)
    delete(out)
    assert not is_anywhere_in(out, SECRET)
    phases.annotate_split(job, task)
    assert phases.commit(job, changes).exit_status == 0
    assert sentences(out) == [*LEFT, ("a.jsonl", 3, "باد وزید.")]


def test_a_deletion_that_is_cut_off_is_finished_by_the_same_command(tmp_path, path, out):
    for steps in itertools.count():
        copy = shutil.copytree(out, tmp_path / f"{steps}")
        with failing_after(steps), suppress(MachineDown):
            delete(copy)
            break
        assert sentences_read(copy) in (LEFT, sentences(out))
        assert not (copy / "_SUCCESS").exists() or sentences(copy) == sentences(out)
        delete(copy)
        assert (sentences(copy), is_anywhere_in(copy, SECRET)) == (LEFT, False)
    assert steps > 4


def test_a_summary_loses_its_sample(tmp_path, out):
    text = "The committee will publish its report on Friday."
    annotate(write_lines(tmp_path / "a.txt", [text]), "-o", out)
    delete(out, "true")
    assert (sentences(out), is_anywhere_in(out, "committee")) == ([], False)


@pytest.mark.parametrize("release", ["0.1.0", "0.2.0"])
def test_an_earlier_format_loses_a_document_for_good(out, release):
    stored = Path(__file__).parents[1] / "releases" / release
    before = read_rows(shutil.copytree(stored / "dataset", out))
    delete(out, "doc_id = 'rain'")
    assert read_rows(out) == [row for row in before if row["doc_id"] != "rain"]
    assert annotate(stored / "texts", "-o", out, "--max-rejected=0.5") == 0
    assert [row["doc_id"] for row in read_rows(out) if row["doc_id"] and not row["sentence"]] == [
        "train",
        "saffron",
    ]


@pytest.mark.parametrize("where", ["", "colour = 1", "true) or (true", "true; select 1"])
def test_a_bad_condition_deletes_nothing(path, out, where):
    assert (command("delete", out, "--where", where)[0], len(sentences(out))) == (1, 4)


def test_it_stays_gone_from_an_edited_file_and_from_its_backup(tmp_path, out):
    inbox = write_lines(tmp_path / "in/a.txt", ["باران آمد.", SECRET]).parent
    annotate(inbox, "-o", out)
    delete(out)
    write_lines(inbox / "a.backup.txt", ["باران آمد.", SECRET])
    write_lines(inbox / "a.txt", ["برف بارید.", SECRET])
    assert annotate(inbox, "-o", out) == 0
    assert (len(sentences(out)), is_anywhere_in(out, SECRET)) == (2, False)


def test_a_rotated_log_may_use_a_deleted_id_again(path, out):
    delete(out)
    path.rename(path.with_name("a.1.jsonl"))
    write_lines(path, [{"id": "2", "text": "باد وزید."}])
    for options in ([], ["--layers=pos", "--overwrite"]):
        assert annotate(path.parent, "-o", out, *options) == 0
        assert [text for *_, text in sentences(out)] == ["باران آمد.", "برف بارید.", "باد وزید."]
