import pytest

from dastur.corpora.formats.conllu import read_conllu

# Each word: UPOS, head, relation, and then the two roles that school grammar gives it.
TREES = {
    "علی کتاب تازهٔ مرا به دوست داد": """
        NOUN 7 nsubj subject _ ; NOUN 7 obj object genitive_head ; ADJ 2 amod _ adjective ;
        PRON 2 nmod:poss _ genitive ; ADP 6 case particle _ ; NOUN 7 obl complement _ ;
        VERB 0 root verb _""",
    "کار دیروز تمام شد": """
        NOUN 3 nsubj:pass subject _ ; NOUN 3 obl _ adverb ; ADJ 0 root predicate _ ;
        VERB 3 compound verb _""",
    "نتیجه اعلام شد": "NOUN 2 nsubj subject _ ; NOUN 0 root verb _ ; AUX 2 aux:pass verb _",
    "سیب ، انار و به خرید": """
        NOUN 6 obj object conjunct_head ; PUNCT 3 punct _ _ ; NOUN 1 conj object conjunct ;
        CCONJ 5 cc particle _ ; NOUN 3 conj object conjunct ; VERB 0 root verb _""",
    "ای دوست سعدی شاعر بزرگ است": """
        INTJ 2 discourse _ exclamation ; NOUN 5 vocative _ vocative ;
        NOUN 5 nsubj subject apposition_head ; NOUN 3 appos _ apposition ;
        ADJ 0 root predicate _ ; AUX 5 cop verb _""",
    "در خانهٔ پدر او": """
        ADP 2 case particle _ ; NOUN 0 root _ genitive_head ; NOUN 2 nmod:poss _ genitive ;
        PRON 3 nmod:poss _ genitive""",
}


@pytest.mark.parametrize("text", TREES)
def test_roles_are_read_off_the_tree(text):
    rows = [word.split() for word in TREES[text].split(";")]
    lines = [
        f"{i}\t{form}\t_\t{upos}\t_\t_\t{head}\t{deprel}\t_\t_"
        for i, (form, (upos, head, deprel, _, _)) in enumerate(
            zip(text.split(), rows, strict=True), 1
        )
    ]
    # The second copy shows that heads are read within their own sentence.
    for sentence in read_conllu([*lines, "", *lines], "trees"):
        assert sentence.layers["role"] == [row[3] for row in rows]
        assert sentence.layers["phrase_role"] == [row[4] for row in rows]
