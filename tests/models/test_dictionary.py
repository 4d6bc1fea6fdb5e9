import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dastur
from dastur.cli import main
from dastur.models.dictionary import read_dictionary
from dastur.text.spans import well_formed

ROWS = """\
form,norm,lemma,upos
کتابش,,,PROPN
میرود,,,NOUN
دیجی‌کالا,,دیجی‌کالا,PROPN
New York,,,PROPN
کووید-19,,کرونا,
مادر,,والده,
تهرون,تهران,,
اسنپ,,Snapp,
ش,,شین,
"""


@pytest.fixture(scope="module")
def nlp(tmp_path_factory):
    path = tmp_path_factory.mktemp("dictionary") / "terms.csv"
    path.write_text(ROWS)
    nlp = dastur.load(dictionary=path)
    path.unlink()
    return nlp


def fields(document, *names):
    return [tuple(getattr(word, name) for name in names) for word in document]


def test_its_words_are_never_cut_or_respelt(nlp, annotator):
    text = "کتابش میرود."
    assert [word.norm for word in annotator(text)] == ["کتاب", "ش", "می‌رود", "."]
    assert fields(nlp(text), "norm", "formal", "upos", "xpos", "lemma")[:2] == [
        ("کتابش", "کتابش", "PROPN", "N_SING", "کتابش"),
        ("میرود", "میرود", "NOUN", "N_SING", "میرود"),
    ]


def test_its_values_win_and_later_layers_build_on_them(nlp):
    found = fields(nlp("مادر به تهرون رفت."), "norm", "lemma", "lexeme")
    assert (found[0], found[2]) == (("مادر", "والده", "والده"), ("تهران", "تهران", "تهران"))


@pytest.mark.parametrize("typed", ["دیجی‌کالا", "دیجی کالا", "ديجي‌كالا"])
def test_a_form_is_found_however_it_is_typed(nlp, typed):
    word = nlp(f"از {typed} خریدم.")[1]
    assert (word.form, word.norm, word.upos) == (typed, "دیجی‌کالا", "PROPN")


def test_a_form_of_several_tokens_is_one_word(nlp):
    found = fields(nlp("در New  York به کووید-۱۹ مبتلا شد."), "form", "lemma")
    assert (found[1], found[3]) == (("New  York", "New York"), ("کووید-۱۹", "کرونا"))


def test_a_form_is_not_made_of_words_that_only_spell_it(nlp):
    assert [word.norm for word in nlp("ما در خانه ماندیم.")][:2] == ["ما", "در"]
    assert [word.form for word in nlp("دیجی\nکالا")] == ["دیجی", "کالا"]


def test_its_words_still_take_suffixes_and_clitics(nlp):
    assert nlp("مادر ها آمدند.")[0].norm == "مادرها"
    assert fields(nlp("مادرش آمد."), "norm", "lemma")[:2] == [("مادر", "والده"), ("ش", "او")]


def test_other_words_and_other_languages_are_untouched(nlp, annotator):
    texts = ["بچه ها دفترشان را آوردند.", "We have lived in New York for years."]
    assert nlp.annotate(texts) == annotator.annotate(texts)


def test_given_words_take_its_values_and_are_not_joined(nlp):
    [words] = nlp.annotate_words([["مادر", "به", "New", "York", "رفت"]])["words"].to_pylist()
    assert [word["lemma"] for word in words] == ["والده", "به", "New", "York", "رفت"]


def names(nlp, text):
    return [(name.text, name.label) for name in nlp(text).entities]


@pytest.fixture(scope="module")
def naming(tmp_path_factory):
    path = tmp_path_factory.mktemp("dictionary") / "names.csv"
    rows = ["آسپرین,DRUG", "ویتامین ث,drug", "تهران,LOC", "گنجشک,per", "ایران,O", "مریم,دوست"]
    path.write_text("\n".join(["form,entity", *rows]))
    return dastur.load(dictionary=path)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("آسپرین و ویتامین ث خوردم.", [("آسپرین", "DRUG"), ("ویتامین ث", "DRUG")]),
        ("آسپرینش را خورد.", [("آسپرین", "DRUG")]),
        ("گنجشک به تهران رفت.", [("گنجشک", "PER"), ("تهران", "LOC")]),
        ("او در دانشگاه تهران درس خواند.", [("دانشگاه تهران", "ORG")]),
        ("او از ایران به فرانسه رفت.", [("فرانسه", "LOC")]),
        ("مریم میرزاخانی آمد.", [("مریم", "دوست"), ("میرزاخانی", "PER")]),
    ],
)
def test_an_entry_gives_a_name_of_any_type_or_none(naming, text, expected):
    assert names(naming, text) == expected


@settings(max_examples=60)
@given(
    st.lists(
        st.lists(
            st.sampled_from(
                ["ویتامین", "ث", "مریم", "تهران", "دانشگاه", "ایران", "ها", "اش", ".", "\n", "This"]
            )
        ),
        max_size=3,
    )
)
def test_names_are_well_formed_in_any_text(naming, lists):
    split = [[word for word in words if word.strip()] for words in lists]
    for table in (naming.annotate(map(" ".join, lists)), naming.annotate_words(split)):
        for words in table["words"].to_pylist():
            tags = [word["entity"] for word in words]
            assert tags == well_formed(tags)


def test_an_entry_with_no_entity_leaves_the_names_as_they_were(annotator, tmp_path):
    texts = [
        "جودی ابوت نامه‌ای به جرویس پندلتون نوشت. هوا سرد بود.",
        "رئیس بانک ملی ایران با محمود دولت آبادی به اصفهان رفت.",
        "نمایندهٔ سازمان ملل متحد از خلیج فارس دیدن کرد.",
    ]
    found = [names(annotator, text) for text in texts]
    rows = [f"{name},x{i}" for i, (name, _) in enumerate(x for each in found for x in each)]
    assert len(rows) >= 6
    (tmp_path / "names.csv").write_text("\n".join(["form,norm", *rows]))
    nlp = dastur.load(dictionary=tmp_path / "names.csv")
    assert [[(x.text, x.label) for x in each.entities] for each in nlp.pipe(texts)] == found


def test_a_pickled_annotator_needs_no_file(nlp):
    assert pickle.loads(pickle.dumps(nlp))("مادر")[0].lemma == "والده"


def test_the_digest_follows_the_entries_and_not_the_file(tmp_path):
    def digest(name, text, encoding="utf-8"):
        (tmp_path / name).write_text(text, encoding)
        return read_dictionary(tmp_path / name).digest

    plain = digest("a.csv", "form,upos\nاسنپ,PROPN\nکتاب,NOUN\n")
    saved = "Our terms\n\nUPOS;Form;# note\r\nnoun;كتاب;x\r\n;;\r\nPROPN; اسنپ ;\r\nNOUN;کتاب;\r\n"
    assert digest("b.csv", saved, "utf-8-sig") == plain
    assert digest("c.tsv", "form\tupos\nاسنپ\tNOUN\nکتاب\tNOUN\n") != plain


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("form,upos\nاسنپ,NOUN\n\nتپسی,NAME\n", "terms.csv, line 4: NAME is no UPOS tag"),
        ("form,lemma\n,اسنپ\n", "line 2: its form is empty"),
        ("form,lemma\nاسنپ,الف\nاسنپ,ب\n", "line 3: line 2 gives اسنپ other values"),
        ("word,lemma\nاسنپ,اسنپ\n", "no column 'form'"),
        ("form,POS\nاسنپ,NOUN\n", "column 'pos'. Rename it upos"),
        ("form,type\nاسنپ,ORG\n", "column 'type'. Rename it form or norm or"),
        ("form,entity\nاسنپ,taxi firm\n", "line 2: the entity 'taxi firm' is not one word"),
        ("form,lemma\n", "has no words"),
    ],
)
def test_a_bad_row_is_named(tmp_path, capsys, text, message):
    (tmp_path / "terms.csv").write_text(text)
    assert main(["tag", "سلام", "--dictionary", str(tmp_path / "terms.csv")]) == 1
    assert message in capsys.readouterr().err
