"""`export --since` and `--ids latest`."""

import json

import pytest

from dastur.pipelines.annotate import phases
from dastur.storage.dataset.dataset import Dataset, now

from .support import annotate, command, job_for, write_lines
from .test_phases import up_to_the_splits


def apply(index, out, *options):
    """Feed a dict as a search engine would be fed, and give the actions."""
    status, output = command("export", out, "--format=bulk", *options)
    assert status == 0
    lines, actions = map(json.loads, output.splitlines()), []
    for line in lines:
        [(action, target)] = line.items()
        actions.append((action, target["_id"]))
        index.pop(target["_id"], None)
        if action == "index":
            index[target["_id"]] = next(lines)
    return actions


def articles(path, **texts):
    return write_lines(path, [{"id": name, "text": text} for name, text in texts.items()])


def test_the_feed_has_what_was_added_replaced_and_removed(tmp_path, out, capsys):
    inbox = articles(tmp_path / "in/a.jsonl", a="باران آمد.", b="برف بارید.").parent
    articles(inbox / "b.jsonl", c="باد وزید.", d="رود یخ بست.")
    annotate(inbox, "-o", out)
    apply({}, out)
    since = capsys.readouterr().err.split("--since ")[1].strip()
    annotate(inbox, "-o", out)
    assert apply({}, out, "--since", since) == []
    articles(inbox / "a.jsonl", a="باران نیامد.", e="بهار رسید.")
    annotate(inbox, "-o", out)
    command("delete", out, "--where", "doc_id = 'd'")
    expected = [("index", "a"), ("index", "e"), ("delete", "b"), ("delete", "d")]
    assert apply({}, out, "--since", since) == expected
    text = command("export", out, "--format=text", "--since", since)[1]
    assert text == "باران نیامد.\nبهار رسید.\n"


def test_a_run_that_began_before_the_last_export_is_not_missed(tmp_path, out):
    path = articles(tmp_path / "a.jsonl", a="باران آمد.")
    changes, [task] = up_to_the_splits(job := job_for(path, "-o", out))
    phases.annotate_split(job, task)
    assert apply({}, out) == []
    since = now()
    phases.commit(job, changes)
    assert apply({}, out, "--since", since) == [("index", "a")]


def test_the_newest_copy_wins_through_an_upgrade_until_it_is_deleted(tmp_path, out, capsys):
    def texts(*options):
        apply(index, out, "--ids=latest", *options)
        return {name: document["text"] for name, document in index.items()}

    index, inbox = {}, tmp_path / "in"
    annotate(articles(inbox / "z.jsonl", a="باران آمد.").parent, "-o", out)
    annotate(articles(inbox / "b.jsonl", a="باران نیامد.").parent, "-o", out)
    assert command("export", out, "--format=bulk")[0] == 1
    assert "--ids latest" in capsys.readouterr().err
    annotate(inbox, "-o", out, "--layers=pos", "--overwrite")
    assert texts() == {"a": "باران نیامد."}
    since = Dataset(out).manifest().committed
    command("delete", out, "--where", "source like '%b.jsonl'")
    assert texts("--since", since) == {"a": "باران آمد."}


def test_a_document_that_no_longer_meets_the_filter_is_deleted(tmp_path, out):
    annotate(articles(tmp_path / "a.jsonl", a="باران آمد."), "-o", out)
    apply(index := {}, out, "--where", "text like 'باران%'")
    since = now()
    annotate(articles(tmp_path / "a.jsonl", a="برف بارید."), "-o", out)
    assert apply(index, out, "--where", "text like 'باران%'", "--since", since) == [("delete", "a")]


def test_a_time_that_is_none_is_refused(out):
    with pytest.raises(SystemExit, match="2"):
        command("export", out, "--format=bulk", "--since=yesterday")
