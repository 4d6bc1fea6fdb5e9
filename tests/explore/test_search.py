import random
import re
from pathlib import Path

import pytest

from dastur.explore.search.patterns import LABELS

from .support import json_lines, plain, publish, sentence


@pytest.fixture
def find(out, dastur):
    def rows(pattern, *options):
        return json_lines(dastur("search", out, pattern, "--format=jsonl", *options))

    return rows


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("[lemma=کتاب ezafe=true] [upos=ADJ]", ["كتاب هاي تازه"]),
        ("[lemma=كتاب clitic=false]", ["كتاب هاي", "کتاب"]),
        ("[norm=کتابهای]", ["كتاب هاي"]),
        ("[ezafe=true] [ezafe=true] []", ["رئیس دانشگاه شهر"]),
        ("[upos=adj|adp]", ["تازه", "تمام", "به"]),
        ("[upos=ADJ role!=predicate]", ["تازه"]),
        ("[head.lemma=کرد role=object]", ["خبر"]),
        ('[head.lexeme="اعلام کرد" deprel=nsubj]', ["رئیس"]),
        ("[feats=Number=Plur]", ["خواندند"]),
        ("[feats=Tense=Fut]", []),
        ('[lexeme="اعلام کردن"]', ["کرد"]),
        ('[head.lexeme="تمام شدن"]', []),
        ("[head.lemma=خواندن deprel=obj]", ["كتاب هاي"]),
        ('"اعلام کردن"', ["اعلام کرد"]),
        ('[norm="کتاب های"]', ["كتاب هاي"]),
        ('[norm~"كتاب.+"]', ["كتاب هاي"]),
        ("[ezafe=true]+ []", ["كتاب هاي تازه", "رئیس دانشگاه شهر", "دوست من"]),
        ("[upos=NOUN]{3,}", ["رئیس دانشگاه شهر خبر"]),
        ("کتاب [upos=ADJ]? را?", ["كتاب هاي تازه را", "کتاب"]),
        ("[role=subject] []{0,3} [upos=VERB]", ["کتابش تمام شد", "دوست من میرود"]),
        ("[role=subject] [] {,999999999} کردن", ["رئیس دانشگاه شهر خبر را اعلام کرد"]),
        ('[norm~"خ[بو].*"]', ["خواندند", "خبر"]),
        ("[id>=7 confidence<0.95 upos!~P.*]", ["کرد"]),
        ("[confidence<0.9]", []),
        ("[upos=PUNCT] []", []),
        ("""[form="' or 1=1 --"]""", []),
    ],
)
def test_conditions(find, pattern, matches):
    assert [row["match"] for row in find(pattern)] == matches


@pytest.mark.parametrize("word", ["کتاب", "كتاب", "کِتاب", "کتابها", "کتاب‌ها", "کتاب ها"])
def test_a_bare_noun_matches_in_any_spelling_and_inflection(find, word):
    assert [row["match"] for row in find(word)] == ["كتاب هاي", "کتاب"]


@pytest.mark.parametrize("word", ["رفت", "رفتن", "رفتند", "ميروم", "می رود"])
def test_a_bare_verb_matches_in_any_form(find, word):
    assert [row["match"] for row in find(f"من {word} [upos=ADP]")] == ["من میرود به"]


@pytest.mark.parametrize("pattern", ["بودن", "[lemma=بودن]"])
def test_to_be_is_found_in_every_tense(tmp_path, dastur, pattern):
    table = "بودم = بود AUX 0 root\nاست = = AUX 1 cop\nنیستند = هست VERB 1 conj"
    out = publish(tmp_path, {"a": [[sentence("بودم است نیستند", table)]]})
    rows = json_lines(dastur("search", out, pattern, "--format=jsonl"))
    assert [row["match"] for row in rows] == ["بودم", "است", "نیستند"]


def test_a_bare_word_does_not_find_another_that_it_only_begins_with(find):
    assert find("به")
    assert find("بهترین") == find("بهتر") == []


def test_a_match_has_its_place_and_context(find):
    assert find("[ezafe=true] شهر", "--context=2") == [
        {"source": "file:///in/a.txt", "record": 0, "doc_id": "a.txt#0", "sentence": 1, "id": 2}
        | {"before": "رئیس", "match": "دانشگاه شهر", "after": "خبر را"}
    ]


def test_limit(find):
    assert [row["match"] for row in find("[]", "--limit=2")] == ["كتاب هاي", "تازه"]


def test_an_infinitive_finds_the_verb_and_not_a_noun_that_is_spelt_like_its_stem(tmp_path, dastur):
    row = sentence("مرد مُرد", "مرد = = NOUN 2 nsubj\nمُرد مرد = VERB 0 root")
    publish(tmp_path, {"a": [[row]]})
    for pattern in ("مردن", "[lemma=مردن]", "[lexeme=مردن]"):
        rows = json_lines(dastur("search", tmp_path, pattern, "--format=jsonl"))
        assert [row["match"] for row in rows] == ["مُرد"]


@pytest.mark.parametrize(
    ("pattern", "matches"),
    [
        ("[entity=B-PER] [entity=I-PER]*", {"علی رضایی": 2}),
        ("[entity=loc]", {"تهران": 2, "مکهٔ": 2}),
        ("[norm=مکه]", {"مکهٔ": 2}),
        ("[formal=می‌خواند|را]", {"می‌خونه": 1, "و": 1}),
        ("[upos=X]{4}", {"ذهب الولد إلى المدرسة": 2}),
    ],
)
def test_names_and_formal_forms(mixed, dastur, pattern, matches):
    rows = json_lines(dastur("search", mixed, pattern, "--count", "--format=jsonl"))
    assert {row["match"]: row["count"] for row in rows} == matches


def test_counts_put_the_commonest_first(find):
    def ranked(*arguments):
        return [tuple(row.values()) for row in find(*arguments, "--count")]

    assert ranked("[upos=PUNCT|PART|ADP]") == [(".", 3), ("را", 2), ("به", 1)]
    assert ranked("[upos=NOUN]", "--by=lemma", "--limit=1") == [("کتاب", 2)]
    assert ranked("را [] [upos=VERB]", "--by=lexeme") == [("را اعلام کرد", 1)]
    assert ranked("[upos=INTJ]") == []


@pytest.mark.parametrize(("codes", "count"), [("fa", 3), ("AR", 2), ("fa,ar", 5), ("ur", 0)])
def test_languages(mixed, dastur, codes, count):
    assert (
        len(json_lines(dastur("search", mixed, "[]+", "--language", codes, "--format=jsonl")))
        == count
    )


def test_search_finds_what_regular_expressions_do(tmp_path, dastur):
    """The longest match from each word, unless it lies inside another."""
    chance = random.Random(0)
    sentences = ["".join(chance.choices("aب😀", k=chance.randint(1, 9))) for _ in range(40)]
    publish(tmp_path, {"a": [[plain(*words) for words in sentences]]})
    repeats = ["", "", "?", "*", "+", "{2}", "{2,}", "{0,2}", "{2,3}"]
    for _ in range(100):
        items = [
            (chance.sample("aب😀", chance.randint(1, 3)), chance.choice(repeats))
            for _ in range(chance.randint(1, 4))
        ]
        pattern = " ".join(f"[form={'|'.join(forms)}]{repeat}" for forms, repeat in items)
        expression = re.compile("".join(f"[{''.join(forms)}]{repeat}" for forms, repeat in items))
        expected = []
        for number, words in enumerate(sentences):
            reached = 0
            for start in range(len(words)):
                ends = range(max(start, reached) + 1, len(words) + 1)
                if ends := [end for end in ends if expression.fullmatch(words, start, end)]:
                    reached = max(ends)
                    expected.append((number, start + 1, " ".join(words[start:reached])))
        rows = json_lines(dastur("search", tmp_path, pattern, "--format=jsonl"))
        assert [(row["sentence"], row["id"], row["match"]) for row in rows] == expected, pattern


def test_a_pattern_that_would_make_a_backtracking_matcher_hang_is_answered(tmp_path, dastur):
    publish(tmp_path, {"a": [[plain(*"a" * 5000)]]})
    assert not dastur("search", tmp_path, "[form=a]* " * 40 + "[form=b]", "--format=jsonl")


@pytest.mark.parametrize(
    ("pattern", "place", "cure"),
    [
        ("[] [upos=NOUN", "4, '[upos=NOUN'", "not closed"),
        ("[upos]", "2, 'upos'", "A condition is a field"),
        ("upos=NOUN", "1, 'upos=NOUN'", "Put a condition in brackets"),
        ("[pos=NOUN]", "2, 'pos=NOUN'", "no such field"),
        ("[ezafe=maybe]", "2, 'ezafe=maybe'", "maybe"),
        ("[norm~(]", "2, 'norm~('", "Invalid regular expression"),
        ("[upos>3]", "2, 'upos>3'", "not a number"),
        ("[] [role=subjet]", "5, 'role=subjet'", "The nearest is subject"),
        ("[head.upos!=NOUN|VREB]", "2, 'head.upos!=NOUN|VREB'", "The nearest is VERB"),
        ("[upos=PROPN]", "2, 'upos=PROPN'", "entity="),
        ("[entity=DATE]", "2, 'entity=DATE'", "Choose from B-PER"),
        ("[feats=Number=Plu]", "2, 'feats=Number=Plu'", "Number=Plur"),
        ('[deprel~"subj"]', "2, 'deprel~\"subj\"'", "nsubj"),
        ('[lemma="اعلام کردن"]', "2, 'lemma=", "is a lexeme"),
        ('[lexeme="اعلام میکنند"]', "2, 'lexeme=", "its infinitive, کردن"),
        ('[lemma=""]', "2, 'lemma=", "empty"),
        ("[]^", "3, '^'", "A pattern looks like"),
        ('[lemma="کتاب.*"]', "2, 'lemma=", "needs ~"),
        ("کتاب.*", "1, 'کتاب.'", "needs ~"),
        ("[lemma='کتاب']", '2, "lemma=', "symbols"),
        ("[lemma=کتاب&upos=NOUN]", "2, 'lemma=", "spaces between conditions"),
        ("[upos=NOUN & ezafe=true]", "12, '& ezafe=true'", "only a space"),
        ("[!upos=NOUN]", "2, '!upos=NOUN'", "!="),
        ("([upos=ADJ] [])+", "1, '('", "no groups"),
        ("[upos=ADJ] | [upos=ADV]", "12, '|'", "no groups"),
        ("کتاب|دفتر", "1, 'کتاب|دفتر'", "between values"),
        ("[] within s", "4, 'within'", "within a sentence"),
        ("a:[]", "1, 'a:'", "A pattern looks like"),
        ('"کتاب"%c', "7, '%c'", "A pattern looks like"),
        ("+[]", "1, '+[]'", "one repeat"),
        ("[]+?", "4, '?'", "one repeat"),
        ("[]{1-3}", "3, '{1-3}'", "one repeat"),
        ("[]{3,1}", "3, '{3,1}'", "at least m"),
        ("[]{0}", "3, '{0}'", "at least 1"),
        ('"اعلام کرد"+', "1, ", "one word"),
    ],
)
def test_a_mistake_is_pointed_at_in_one_line(out, dastur, pattern, place, cure):
    error = dastur("search", out, pattern, fails=True)
    assert f"at character {place}" in error
    assert cure in error


def test_an_empty_pattern_is_refused(out, dastur):
    assert "The pattern is empty" in dastur("search", out, " ", fails=True)


def test_a_label_of_ones_own_model_is_found(tmp_path, dastur):
    publish(tmp_path, {"a": [[sentence("علی", "علی = = PROPN 0 root")]]})
    assert "علی" in dastur("search", tmp_path, "[upos=propn]")


def test_a_condition_on_a_missing_layer_is_an_error(tmp_path, dastur):
    out = publish(tmp_path, {"a": [[plain("کتاب")]]}, layers=["pos"])
    assert "کتاب" in dastur("search", out, "[upos=NOUN]")
    assert "without the layer tree" in dastur("search", out, "[head.upos=NOUN]", fails=True)


def test_the_listed_labels_are_those_that_the_bundled_model_gives(words):
    text = (Path(__file__).parents[2] / "examples/texts/library.txt").read_text()
    for field, labels in LABELS.items():
        given = {label for value in words(text, field) if value for label in value.split("|")}
        assert given <= set(labels)
