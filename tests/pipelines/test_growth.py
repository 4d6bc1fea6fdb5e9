"""A dataset over many rounds: small parts merge, and damage does not go unseen."""

import pyarrow.parquet as pq
import pytest

from dastur.errors import DasturError
from dastur.storage.dataset.compaction import FAN_IN
from dastur.storage.dataset.dataset import MANIFEST, Dataset
from dastur.storage.dataset.reader import Reader

from .support import job_for, lines_of, parts, run_phases, sentences, sentences_read


def add_rounds(inbox, out, numbers, *options):
    for number in numbers:
        (inbox / f"{number * 7919 % 1000}-new.txt").write_text(f"او {number} کتاب خرید.\n")
        summary = run_phases(job_for(inbox, "-o", out, *options))
    return summary


def test_small_parts_merge_and_keep_their_rows_and_rejects(inbox, out):
    (inbox / "z.jsonl").write_text('"باران آمد."\n{\n')
    add_rounds(inbox, out, range(3 * FAN_IN))
    assert len(parts(out)) < 2 * FAN_IN
    assert sentences(out) == [*lines_of(inbox), ("z.jsonl", 0, "باران آمد.")]
    assert [reject.content for reject in Dataset(out).rejects()] == [b"{"]
    assert len([*out.glob("_rejects/*")]) == 1


def test_a_reader_follows_rows_that_are_merged_under_it(inbox, out):
    add_rounds(inbox, out, range(FAN_IN - 1))
    expected, before = lines_of(inbox), parts(out)
    unstarted, started = Reader(out), Reader(out)
    tasks = [*started.scan_tasks()]
    add_rounds(inbox, out, range(FAN_IN, FAN_IN + 2))
    assert len(before - parts(out)) > 1
    assert sum(unstarted.map(len, ["text"])) == len(expected)
    texts = [text for task in tasks for text in started.read(task, ["text"])["text"].to_pylist()]
    assert texts == [text for *_, text in expected]


def test_a_reader_says_when_its_rows_were_replaced_under_it(inbox, out):
    run_phases(job_for(inbox, "-o", out))
    reader = Reader(out)
    (inbox / "0.txt").write_text("باران آمد.\n")
    run_phases(job_for(inbox, "-o", out))
    with pytest.raises(DasturError, match="changed while it was read"):
        list(reader.map(len, ["text"]))


@pytest.mark.parametrize("mishap", ["deleted", "damaged"])
def test_the_manifest_spares_the_footers_and_is_rebuilt_from_them(inbox, out, monkeypatch, mishap):
    add_rounds(inbox, out, range(3))
    saved = (out / MANIFEST).read_bytes()
    (out / MANIFEST).unlink() if mishap == "deleted" else (out / MANIFEST).write_bytes(saved[:-9])
    assert sentences_read(out) == lines_of(inbox)
    assert run_phases(job_for(inbox, "-o", out)).files_unchanged == 6
    assert (out / MANIFEST).read_bytes() == saved
    monkeypatch.setattr(pq, "read_metadata", None)
    assert run_phases(job_for(inbox, "-o", out)).files_unchanged == 6


def test_a_missing_part_is_named_and_made_again_from_its_files(inbox, out):
    run_phases(job_for(inbox, "-o", out, "--split-size=300"))
    (out / (name := min(parts(out)))).unlink()
    with pytest.raises(DasturError, match=f"{name} is missing"):
        Reader(out)
    summary = run_phases(job_for(inbox, "-o", out))
    assert (summary.exit_status, sentences_read(out)) == (0, lines_of(inbox))
    assert summary.added.documents < 20


def test_a_missing_part_whose_files_are_gone_fails_runs_until_it_is_restored(tmp_path, inbox, out):
    expected = lines_of(inbox)
    run_phases(job_for(inbox, "-o", out, "--split-size=300"))
    aside = (out / min(parts(out))).rename(tmp_path / min(parts(out)))
    command = (tmp_path / "none", "-o", out, "--allow-empty")
    for _ in range(2):
        summary = run_phases(job_for(*command, release="9.0.0"))
        assert (summary.exit_status, f"{aside.name} is missing" in summary.errors[0]) == (1, True)
    aside.rename(out / aside.name)
    assert run_phases(job_for(*command, release="9.0.0")).exit_status == 0
    assert sentences(out) == expected


def test_one_changed_byte_is_noticed_by_readers_and_never_copied(inbox, out):
    """It lies among offsets, which would decode without complaint."""
    run_phases(job_for(inbox, "-o", out))
    [path] = out.glob("*.parquet")
    column = pq.read_metadata(path).row_group(0).column(6)
    content = bytearray(path.read_bytes())
    content[column.dictionary_page_offset + column.total_compressed_size - 1] ^= 1
    path.write_bytes(content)
    with pytest.raises(DasturError, match=f"{path.name}.*checksum"):
        list(Reader(out).map(len, ["id"]))
    (inbox / "0.txt").write_text("باران آمد.\n")
    with pytest.raises(DasturError, match="delete it and run"):
        run_phases(job_for(inbox, "-o", out))
    path.unlink()
    assert run_phases(job_for(inbox, "-o", out)).exit_status == 0
    assert sentences(out) == lines_of(inbox)


def test_a_changed_footer_and_a_cut_part_are_noticed(inbox, out):
    run_phases(job_for(inbox, "-o", out))
    [path] = out.glob("*.parquet")
    content = path.read_bytes()
    path.write_bytes(content[:-100])
    with pytest.raises(DasturError, match=path.name):
        run_phases(job_for(inbox, "-o", out))
    path.write_bytes(content.replace(b'"sentences":20', b'"sentences":21'))
    (out / MANIFEST).unlink()
    with pytest.raises(DasturError, match="footer does not match its checksum"):
        Reader(out)


def test_a_restored_part_gives_only_the_rows_that_were_not_made_again(tmp_path, inbox, out):
    expected = lines_of(inbox)
    run_phases(job_for(inbox, "-o", out))
    aside = (out / min(parts(out))).rename(tmp_path / min(parts(out)))
    (inbox / "2.txt").unlink()
    assert run_phases(job_for(inbox, "-o", out)).exit_status == 1
    aside.rename(out / aside.name)
    assert sentences_read(out) == expected
    assert (run_phases(job_for(inbox, "-o", out)).exit_status, sentences(out)) == (0, expected)
