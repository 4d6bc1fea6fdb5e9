"""These have moved. This file goes once nothing imports it."""

from dastur.corpora.formats.unlabelled import read_verb_stems, read_word_list

__all__ = ["read_verb_stems", "read_word_list"]
