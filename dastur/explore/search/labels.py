"""The labels that the bundled models can give. A model of your own may give others."""

_LABELS = {
    "upos": "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PUNCT SCONJ VERB X",
    "xpos": """
        ADJ ADJ_CMPR ADJ_INO ADJ_SUP ADV ADV_COMP ADV_I ADV_LOC ADV_NEG ADV_TIME CLITIC CON CONJ
        DELM DET FW INT NUM N_PL N_SING N_VOC P PREV PRO V_AUX V_IMP V_PA V_PP V_PRS V_SUB
    """,
    "feats": """
        Case=Loc Case=Tem Case=Voc Degree=Cmp Degree=Pos Degree=Sup Mood=Imp Mood=Sub NumType=Card
        NumType=Ord Number=Plur Number=Sing Person=1 Person=2 Person=3 Polarity=Neg PronType=Dem
        PronType=Ind PronType=Int PronType=Neg PronType=Prs PronType=Rcp PronType=Rel PronType=Tot
        Reflex=Yes Tense=Fut Tense=Past Tense=Pres VerbForm=Fin VerbForm=Inf VerbForm=Part _
    """,
    "deprel": """
        acl acl:relcl advcl advmod amod appos aux aux:pass case cc cc:preconj ccomp compound
        compound:lvc compound:prt conj cop dep det det:predet discourse dislocated fixed flat
        flat:foreign mark nmod nmod:poss nsubj nsubj:nc nsubj:pass nummod obj obl parataxis punct
        root vocative xcomp
    """,
    "role": "verb subject object predicate complement particle",
    "phrase_role": """
        vocative exclamation apposition conjunct adjective genitive adverb apposition_head
        genitive_head modified conjunct_head
    """,
    "entity": "B-PER I-PER B-LOC I-LOC B-ORG I-ORG",
}
LABELS = {field: labels.split() for field, labels in _LABELS.items()}
