from dastur.storage.dataset.manifest import Manifest
from dastur.storage.dataset.parts import Footer, Part, Segment

FOOTER = Footer({"digest": "0"}, [], {})


def segment(start, stop, *, source="a", version="1", read_at="monday"):
    return Segment(source, version, read_at, start, stop, is_last=stop == 10)


def ledger_of(**parts):
    return Manifest(Part(stem, FOOTER, tuple(segments)) for stem, segments in parts.items())


def test_a_source_has_a_record_count_only_when_no_record_is_missing():
    assert ledger_of(p=[segment(4, 10)], q=[segment(0, 4)]).sources["a"].records == 10
    assert ledger_of(p=[segment(5, 10)], q=[segment(0, 4)]).sources["a"].records is None
    assert ledger_of(q=[segment(0, 4)]).sources["a"].records is None


def test_a_late_part_of_an_earlier_run_does_not_count():
    later = {"q": [segment(0, 3, read_at="tuesday")], "r": [segment(3, 10, read_at="tuesday")]}
    assert ledger_of(p=[segment(0, 6)], **later).valid == later


def test_versions_are_never_mixed():
    newer = [segment(0, 4, version="2", read_at="tuesday")]
    assert ledger_of(p=[segment(4, 10)], q=newer).valid == {"q": newer}


def test_carried_rows_count_in_their_new_part_if_the_old_one_is_still_there():
    carried, stale = segment(0, 10), segment(0, 10, source="b")
    assert ledger_of(p=[stale, carried], q=[carried]).valid == {"p": [stale], "q": [carried]}
