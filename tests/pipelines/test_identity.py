"""A file is known by its content, and only a whole listing may prune."""

import gzip
import os
import shutil

import pytest

from dastur.storage.dataset.reader import Reader
from dastur.storage.inputs import staging
from dastur.storage.inputs.sources import Source

from .support import (
    annotate,
    job_for,
    lines_of,
    numbered,
    parts,
    read_rows,
    run_phases,
    sentences,
    summaries,
    write_lines,
)


@pytest.fixture
def expected(inbox, out):
    run_phases(job_for(inbox, "-o", out))
    return lines_of(inbox)


def test_a_touched_file_is_read_once_and_not_annotated(inbox, out, expected, monkeypatch):
    before = parts(out)
    os.utime(inbox / "0.txt", (1, 1))
    summary = run_phases(job_for(inbox, "-o", out))
    assert (summary.added.documents, summary.files_unchanged, parts(out)) == (0, 3, before)
    monkeypatch.setattr(staging, "read_records", None)
    assert run_phases(job_for(inbox, "-o", out)).exit_status == 0


@pytest.mark.parametrize("relocate", [os.rename, os.symlink])
def test_a_folder_at_a_new_path_doubles_nothing(tmp_path, inbox, out, expected, relocate):
    before = read_rows(out)
    relocate(inbox, elsewhere := tmp_path / "mount")
    summary = run_phases(job_for(elsewhere, "-o", out))
    assert (summary.added.documents, summary.files_moved, summary.files_unnamed) == (0, 3, 0)
    assert read_rows(out) == [
        row | {"source": row["source"].replace(str(inbox), str(elsewhere))} for row in before
    ]


@pytest.mark.parametrize("split_size", ["200", "1M"])
def test_a_file_that_moves_and_grows_doubles_nothing(tmp_path, inbox, out, expected, split_size):
    moved = inbox.rename(tmp_path / "moved")
    with (moved / "0.txt").open("a") as file:
        file.write("باران آمد.\n")
    summary = run_phases(job_for(moved, "-o", out, "--split-size", split_size))
    assert (summary.files_moved, summary.files_unnamed) == (3, 0)
    assert sentences(out) == lines_of(moved)


def test_a_namesake_that_lacks_a_record_replaces_nothing(tmp_path, inbox, out, expected):
    *shared, _ = (inbox / "0.txt").read_text().splitlines()
    (tomorrow := tmp_path / "tomorrow").mkdir()
    (tomorrow / "0.txt").write_text("\n".join([*shared, "باران آمد.", "برف بارید."]))
    run_phases(job_for(tomorrow, "-o", out))
    assert sorted(sentences(out)) == sorted([*expected, *lines_of(tomorrow)])


def test_rejects_follow_a_file_that_is_rotated_and_compressed(inbox, out):
    content = '"باران آمد."\n{\n'.encode()
    (inbox / "log.jsonl").write_bytes(content)
    annotate(inbox, "-o", out)
    (inbox / "log.jsonl").unlink()
    (inbox / "log.1.jsonl.gz").write_bytes(gzip.compress(content))
    annotate(inbox, "-o", out)
    assert sentences(out) == [*lines_of(inbox), ("log.1.jsonl.gz", 0, "باران آمد.")]
    assert [each.source for each in Reader(out).rejects()] == [f"file://{inbox}/log.1.jsonl.gz"]


def test_two_equal_files_stay_two_sources_wherever_they_go(tmp_path, inbox, out, expected):
    shutil.copy(inbox / "0.txt", inbox / "twin.txt")
    run_phases(job_for(inbox, "-o", out))
    assert sentences(out) == lines_of(inbox)
    moved = inbox.rename(tmp_path / "moved")
    run_phases(job_for(moved, "-o", out))
    assert sentences(out) == (both := lines_of(moved))
    (moved / "twin.txt").unlink()
    os.utime(moved / "0.txt", (1, 1))
    run_phases(job_for(moved, "-o", out, overwrite=True, types={"year": "string"}))
    assert sentences(out) == both


def test_a_file_that_changes_back_gets_its_first_rows_again(inbox, out, expected):
    first = (inbox / "0.txt").read_text()
    for text in ("باران آمد.\n", first, ""):
        (inbox / "0.txt").write_text(text)
        run_phases(job_for(inbox, "-o", out, "--overwrite"))
        assert sentences(out) == lines_of(inbox)


@pytest.mark.parametrize("mishap", ["unmounted", "emptied", "misspelt"])
def test_an_input_with_no_files_prunes_nothing(tmp_path, inbox, out, expected, capsys, mishap):
    (other := tmp_path / "other.txt").write_text("باران آمد.\n")
    if mishap != "misspelt":
        shutil.rmtree(inbox)
    if mishap == "emptied":
        inbox.mkdir()
    named = tmp_path / "ni" if mishap == "misspelt" else inbox
    assert annotate(named, other, "-o", out, "--prune", "--allow-empty") == 0
    assert sentences(out) == [*expected, ("other.txt", 0, "باران آمد.")]
    assert "Pruned nothing" in capsys.readouterr().err
    assert summaries(out)[-1]["files_pruned"] == 0


def test_a_file_that_is_unreadable_at_its_new_path_is_not_pruned(tmp_path, inbox, out, expected):
    moved = inbox.rename(tmp_path / "moved")
    (moved / "0.txt").write_bytes("باران آمد.".encode("cp1256"))
    assert run_phases(job_for(moved, "-o", out, "--prune")).exit_status == 1
    assert sorted(sentences(out)) == expected


def test_a_link_that_leads_nowhere_keeps_its_rows(tmp_path, inbox, out):
    (target := tmp_path / "disk.txt").write_text("باران آمد.\n")
    (inbox / "link.txt").symlink_to(target)
    expected = lines_of(inbox)
    run_phases(job_for(inbox, "-o", out))
    target.unlink()
    run_phases(job_for(inbox, "-o", out, "--prune"))
    assert sentences(out) == expected


def texts(out):
    return [(name, text) for name, _, text in sentences(out)]


@pytest.mark.parametrize("since", ["nothing", "touched", "grown"])
def test_an_equal_file_elsewhere_takes_no_rows_from_one_that_is_still_there(tmp_path, out, since):
    annotate(first := write_lines(tmp_path / "a/x.txt", numbered(0, 3)), "-o", out)
    if since != "nothing":
        write_lines(first, numbered(0, 3 + (since == "grown")))
    annotate(write_lines(tmp_path / "b/x.txt", numbered(0, 3)), "-o", out)
    assert [row["source"][-7] for row in read_rows(out)] == [*"aaabbb"]


def test_a_badly_typed_copy_is_no_move(tmp_path, out):
    annotate(first := write_lines(tmp_path / "a.txt", ["کتاب‌ها را  خواند."]), "-o", out)
    first.unlink()
    for name, text in {"b.txt": "کتاب ها را  خواند.", "c.txt": "کتاب‌ها را خواند."}.items():
        annotate(write_lines(tmp_path / name, [text]), "-o", out)
    assert len(sentences(out)) == 3


def test_a_source_whose_path_holds_something_else_has_moved(tmp_path, out):
    annotate(first := write_lines(tmp_path / "a.txt", numbered(0, 3)), "-o", out)
    first.rename(tmp_path / "b.txt")
    write_lines(first, numbered(5, 9))
    annotate(tmp_path / "b.txt", "-o", out)
    assert texts(out) == [("b.txt", text) for text in numbered(0, 3)]


def test_a_rotated_log_keeps_every_row(tmp_path, out):
    logs = tmp_path / "logs"
    annotate(write_lines(logs / "log.txt", numbered(0, 30)).parent, "-o", out)
    write_lines(logs / "log.1.txt", numbered(0, 35))
    write_lines(logs / "log.txt", numbered(35, 50))
    assert annotate(logs, "-o", out) == 0
    (logs / "log.1.txt").rename(logs / "log.2.txt")
    (logs / "log.txt").rename(logs / "log.1.txt")
    write_lines(logs / "log.txt", [])
    assert annotate(logs, "-o", out) == 0
    assert (sentences(out), len(sentences(out))) == (expected := lines_of(logs), 50)
    last = summaries(out)[-1]
    assert (last["files_moved"], last["added"]["documents"], last["documents_removed"]) == (2, 0, 0)

    (logs / "log.1.txt").rename(logs / "log.2.txt")  # The oldest falls off the end.
    write_lines(logs / "log.1.txt", numbered(50, 55))
    assert (annotate(logs, "-o", out), sentences(out)) == (3, expected)


@pytest.mark.parametrize(
    ("later", "status", "removed"),
    [
        (numbered(0, 100), 3, 100),
        ([], 3, 200),
        (numbered(200, 400), 3, 200),
        (numbered(21, 300), 3, 21),
        (numbered(20, 300), 0, 20),
        ([f"{text}  \r" for text in reversed(numbered(0, 200))], 0, 0),
    ],
    ids=["half", "nothing", "others", "over a tenth", "a tenth", "the same"],
)
def test_a_file_that_lacks_many_documents_keeps_its_rows(
    tmp_path, out, capsys, later, status, removed
):
    annotate(path := write_lines(tmp_path / "in/a.txt", numbered(0, 200)), "-o", out)
    before = sentences(out)
    assert annotate(write_lines(path, later), "-o", out) == status
    if status:
        assert f"it now lacks {removed} of its 200 documents" in capsys.readouterr().err
        assert (annotate(path, "-o", out), sentences(out)) == (3, before)
        assert summaries(out)[-1]["documents_removed"] == 0
        assert annotate(path, "-o", out, "--overwrite") == 0
    assert sentences(out) == [(*place, text.strip()) for *place, text in lines_of(path.parent)]
    assert summaries(out)[-1]["documents_removed"] == removed
    assert f"Removed {removed} documents" in capsys.readouterr().err.split("Annotated")[-1]


def test_corrected_articles_are_known_by_their_ids_and_null_texts_are_a_loss(tmp_path, out):
    def run(texts):
        records = [{"id": number, "text": text} for number, text in enumerate(texts)]
        return annotate(write_lines(tmp_path / "a.jsonl", records), "-o", out)

    assert [run(numbered(0, 20)), run(numbered(20, 40)), run([None] * 20)] == [0, 0, 3]
    assert [text for _, text in texts(out)] == numbered(20, 40)


def test_a_file_is_not_pruned_when_its_packed_copy_is_cut_short(inbox, out, expected):
    (inbox / "0.txt.gz").write_bytes(gzip.compress((inbox / "0.txt").read_bytes())[:-9])
    (inbox / "0.txt").unlink()
    assert (annotate(inbox, "-o", out, "--prune"), sentences(out)) == (1, expected)


def test_an_empty_mount_point_under_an_input_is_not_pruned(inbox, out, capsys):
    write_lines(inbox / "disk/2026/a.txt", numbered(0, 2))
    annotate(inbox, "-o", out)
    shutil.rmtree(inbox / "disk/2026")
    assert (annotate(inbox, "-o", out, "--prune"), len(sentences(out))) == (0, 62)
    assert "Did not prune 1 file" in capsys.readouterr().err
    (inbox / "disk").rmdir()
    assert (annotate(inbox, "-o", out, "--prune"), len(sentences(out))) == (0, 60)
    assert summaries(out)[-1]["documents_removed"] == 2


def test_only_a_signature_is_left_out_of_a_urls_name():
    def names(*queries):
        return {Source(f"https://example.org/a.txt?{query}", 0, 0).name for query in queries}

    assert len(names("author=a", "author=b", "keyword=a", "design=b", "passage=c", "sp=1")) == 6
    assert len(names("X-Amz-Signature=a&X-Amz-Date=1", "api_key=b", "sv=1&se=2&sig=c")) == 1
