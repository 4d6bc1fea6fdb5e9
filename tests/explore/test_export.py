import json
import random
from functools import cache

import pytest
from udtools.validator import Validator

import dastur as package
from dastur.corpora.formats.conllu import read_conllu
from dastur.corpora.formats.conllu_writer import conllu_of
from dastur.storage.dataset import reader

from .support import (
    ANNOUNCED,
    ARABIC,
    BOOKS,
    FINISHED,
    GOES,
    NAMES,
    json_lines,
    plain,
    publish,
    sentence,
)

AWKWARD = [
    *(
        "کتاب",
        "کتابش",
        "خانه اش",
        "کتاب هایشان",
        "می\nرود",
        "بچه\tها",
        "a\u0301",
        "\u0301",
        "ا\u0653",
    ),
    *(" ", " ", "  ", "\n", "\r", "\u00a0", "\u2028", "\x85", "\x1c", "\u200c", "\u200f", "😀"),
    *("_", "|", "#", ".", "«", "؟", "۱۲", "www.example.org/a|b"),
]


@cache
def validator():
    return Validator(lang="fa", level=2)


def validate(text, tmp_path):
    (path := tmp_path / "corpus.conllu").write_text(text, encoding="utf-8", newline="")
    return validator().validate_files([str(path)]).passed()


def test_conllu_has_multiword_tokens_and_ezafe_and_roles(tmp_path, dastur):
    text = dastur("export", publish(tmp_path, {"a.txt": [[GOES]]}), "--format=conllu")
    newdoc, source, _, *lines = text.split("\n")
    assert (newdoc, source) == ("# newdoc id = a.txt#0", "# source = a.txt")
    assert [line.replace("\t", " ") for line in lines] == [
        "# text = دوست من میرود به خانه‌اش.",
        "1 دوست دوست NOUN NOUN _ 3 nsubj _ Ezafe=Yes|Role=subject",
        "2 من من PRON PRON _ 1 nmod:poss _ _",
        "3 میرود رفت VERB VERB _ 0 root _ Role=verb",
        "4 به به ADP ADP _ 5 case _ Role=particle",
        "5-6 خانه‌اش _ _ _ _ _ _ _ SpaceAfter=No",
        "5 خانه خانه NOUN NOUN _ 3 obl _ Role=complement",
        "6 اش اش PRON PRON _ 5 nmod:poss _ _",
        "7 . . PUNCT PUNCT _ 3 punct _ _",
        "",
        "",
    ]


def test_conllu_is_valid_and_reads_back(out, tmp_path, dastur):
    text = dastur("export", out, "--format=conllu")
    assert validate(text, tmp_path)
    assert not validate(text.replace("SpaceAfter=No", "_"), tmp_path)
    first, *others = read_conllu(text.split("\n"), "export")
    assert (first.text, len(others)) == (BOOKS["text"], 3)
    assert first.layers["ezafe"] == [True, False, False, False, False]


@pytest.mark.parametrize("mode", ["lines", "unwrap", "none"])
def test_conllu_of_any_text_is_valid(tmp_path, mode):
    chance = random.Random(0)
    texts = ["".join(chance.choices(AWKWARD, k=chance.randint(0, 9))) for _ in range(200)]
    assert validate(conllu_of(package.load(sentences=mode).annotate(texts)), tmp_path)


def test_conllu_has_names_and_is_valid_for_other_languages(mixed, tmp_path, dastur):
    text = dastur("export", mixed, "--format=conllu")
    assert validate(text, tmp_path)
    assert "\tnsubj\t_\tEzafe=Yes|NER=B-PER|Role=subject\n" in text
    assert "# language = ar\n# text = ذهب الولد إلى المدرسة\n1\tذهب\t_\tX\t_\t_\t0\troot" in text


@pytest.mark.parametrize(("language", "documents"), [("fa", 2), ("ar", 2), ("fa,ar", 3)])
def test_conllu_opens_each_document_once(mixed, tmp_path, dastur, language, documents):
    text = dastur("export", mixed, "--format=conllu", "--language", language)
    assert text.startswith("# newdoc id = a#0\n")
    assert text.count("# newdoc") == documents
    assert validate(text, tmp_path)


def test_formal_text_in_one_language(mixed, dastur):
    names = "علی رضایی به مکهٔ مکرمه و تهران رفت"
    lines = dastur("export", mixed, "--format=text", "--formal").splitlines()
    assert lines == [ARABIC["text"], names, names, ARABIC["text"], "کتاب را می‌خواند"]
    lines = dastur("export", mixed, "--format=text", "--language=fa").splitlines()
    assert lines == [names, names, "کتابو می‌خونه"]


def test_aligned_lines_stay_in_place_when_a_language_is_left_out(mixed, tmp_path, dastur):
    dastur("export", mixed, "--format=factored", "--language=ar", "--aligned", "-o", tmp_path)
    lines = (tmp_path / "a.factored").read_text().splitlines()
    assert [line.partition(" ")[0] for line in lines] == ["ذهب|_|X|_|_", "ذهب|_|X|_|_", ""]


def test_bulk_has_names_and_languages(mixed, dastur):
    first, second, _ = json_lines(dastur("export", mixed, "--format=bulk"))[1::2]
    assert first["entities"] == {"PER": ["علی رضایی"] * 2, "LOC": ["مکه", "تهران"] * 2, "ORG": []}
    assert (first["languages"], second["languages"], second["lexemes"]) == (
        ["ar", "fa"],
        ["ar"],
        [],
    )
    first, _ = json_lines(dastur("export", mixed, "--format=bulk", "--language=fa"))[1::2]
    assert first["text"].index("علی") == len(ARABIC["text"]) + 2
    assert "ذهب" not in first["text"] + first["terms"]


def test_aligned_files_have_a_line_for_every_record(out, tmp_path, dastur):
    publish(out, {"file:///in/0.txt": [], "file:///in/sub/../../a.txt": [None, [FINISHED]]})
    dastur("export", out, "--format=text", "--aligned", "-o", tmp_path / "lines")
    files = {path.name: path.read_text() for path in (tmp_path / "lines").glob("*.text")}
    assert files == {
        "0.txt.text": "",
        "a.txt.text": "کتاب‌های تازه را خواندند. رئیس دانشگاه شهر خبر را اعلام کرد.\n"
        "\n\nکتابش تمام شد\n\n",
        "b.txt.text": "دوست من می‌رود به خانه‌اش.\n",
    }
    assert (tmp_path / "lines/sub/a.txt.text").read_text() == "\nکتابش تمام شد\n"


def test_a_half_annotated_source_cannot_be_aligned(tmp_path, dastur):
    out = publish(tmp_path / "out", {"a": [[GOES]]}, is_whole=False)
    arguments = ["--format=factored", "--aligned", "-o", tmp_path / "lines"]
    assert "only partly annotated" in dastur("export", out, *arguments, fails=True)


@pytest.mark.parametrize(
    ("word", "persian", "latin"),
    [
        ("کتاب", "کتابِ", "ktāb-e"),
        ("خانه", "خانهٔ", "ḫānh-ye"),
        ("خانهٔ", "خانهٔ", "ḫānh-ye"),
        ("ماه", "ماهِ", "māh-e"),
        ("گروه", "گروهِ", "grwh-e"),
        ("صدای", "صدایِ", "ṣdā-ye"),
        ("صدا", "صدایِ", "ṣdā-ye"),
        ("بازی", "بازیِ", "bāzy-ye"),
    ],
)
def test_ezafe_is_written_out(tmp_path, dastur, word, persian, latin):
    row = sentence(f"{word} من", f"{word}+ = = NOUN 0 root\nمن = = PRON 1 nmod:poss")
    command = ["export", publish(tmp_path, {"a": [[row]]}), "--format=text", "--ezafe"]
    assert dastur(*command) == f"{persian} من\n"
    assert dastur(*command, "--transliterate") == f"{latin} mn\n"


def test_bulk(out, tmp_path, dastur, annotator):
    lines = json_lines(dastur("export", out, "--format=bulk", "--mapping", tmp_path / "m.json"))
    assert lines[::2] == [{"index": {"_id": name}} for name in ("a.txt#0", "a.txt#3", "b.txt#0")]
    assert lines[1] == {
        "source": "file:///in/a.txt",
        "record": 0,
        "doc_id": "a.txt#0",
        "meta": {"year": "1402"},
        "text": "كتاب هاي تازه را خواندند.  رئیس دانشگاه شهر خبر را اعلام کرد.",
        "normalised": "کتاب‌های تازه را خواندند.\nرئیس دانشگاه شهر خبر را اعلام کرد.",
        "terms": " ".join(annotator.terms([BOOKS["text"] + "\n" + ANNOUNCED["text"]])[0]),
        "lexemes": [
            *("کتاب", "تازه", "را", "خواند"),
            *("رئیس", "دانشگاه", "شهر", "خبر", "را", "اعلام کرد"),
        ],
        "ezafe_phrases": ["کتاب‌های تازه", "رئیس دانشگاه شهر"],
        "entities": {"PER": [], "LOC": [], "ORG": []},
        "languages": ["fa"],
    }
    mapping = json.loads((tmp_path / "m.json").read_text())
    assert mapping["mappings"]["properties"].keys() == lines[1].keys()


@pytest.mark.parametrize(("name", "records"), [("1", 2), ("ب" * 257, 1)])
def test_ids_that_would_lose_documents_are_refused(tmp_path, dastur, name, records):
    out = publish(tmp_path, {"a": [[GOES, BOOKS]] * records}, doc_id=name)
    assert "Add --ids place" in dastur("export", out, "--format=bulk", fails=True)
    actions = json_lines(dastur("export", out, "--format=bulk", "--ids=place"))[::2]
    assert len({action["index"]["_id"] for action in actions}) == records


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--format=conllu", "--ezafe"], "--ezafe is not an option of --format conllu"),
        (["--format=text", "--aligned"], "Add -o FOLDER"),
        (["--format=text", "--ezafe"], "without the layer ezafe"),
        (["--format=text", "--formal"], "without the layer formal"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, dastur, options, message):
    out = publish(tmp_path, {"a": [[GOES]]}, layers=["pos"])
    assert message in dastur("export", out, *options, fails=True)


def test_names_of_any_type_are_exported_without_stray_spaces(tmp_path, dastur):
    row = sentence(
        "امام خمینی (ره) دیوان را خواند",
        "\n".join(f"{form} = = NOUN 0 dep" for form in "امام خمینی ( ره ) دیوان را خواند".split()),  # noqa: SIM905
        entity={1: "B-PER", **dict.fromkeys(range(2, 6), "I-PER"), 6: "B-BOOK"},
    )
    out = publish(tmp_path, {"a": [[row]]})
    [_, document] = json_lines(dastur("export", out, "--format=bulk"))
    names = {"PER": ["امام خمینی (ره)"], "BOOK": ["دیوان"]}
    assert document["entities"] == names | {"LOC": [], "ORG": []}
    rows = json_lines(dastur("query", out, "select label, name from entities", "--format=jsonl"))
    assert {row["label"]: [row["name"]] for row in rows} == names


@pytest.mark.parametrize("words", [1, 12, 20])
def test_bulk_documents_are_whole_wherever_a_batch_ends(tmp_path, dastur, monkeypatch, words):
    records = [[BOOKS, NAMES, ARABIC, NAMES], [GOES], [ANNOUNCED, FINISHED]]
    out = publish(tmp_path, {"a": records, "b": records[2:], "c": records[:1]})
    in_one_batch = dastur("export", out, "--format=bulk")
    monkeypatch.setattr(reader, "ROW_GROUP_WORDS", words)
    assert dastur("export", out, "--format=bulk") == in_one_batch
    assert [x["source"] for x in json_lines(in_one_batch)[1::2]] == [*"aaabc"]


def test_bulk_keeps_any_text_in_its_lists(tmp_path, dastur):
    forms = ['"', "\\", "a\tb\x00", "😀"]
    row = plain(*forms)
    row["words"][0]["ezafe"] = True
    _, document = json_lines(dastur("export", publish(tmp_path, {"a": [[row]]}), "--format=bulk"))
    assert (document["lexemes"], document["ezafe_phrases"]) == (forms, ['" \\'])
