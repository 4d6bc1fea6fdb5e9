"""Which words are real, and of which class. Training learns these tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dastur.text.letters import HALF_SPACE


@dataclass(frozen=True)
class WordClasses:
    nouns: Mapping[str, int]
    adjectives: Mapping[str, int]
    """Uninflected words, each with its frequency in formal text."""
    others: Mapping[str, int]
    """The same for words of other classes, and for frequent ones whose class is not known."""
    plurals: Mapping[str, str] = field(default_factory=dict)
    """From a listed plural in ان, ات or ین to its singular."""
    decided: Mapping[str, str] = field(default_factory=dict)
    """From a class and a word to its lemma, where treebanks overrule the rules: `NOUN روزی`."""
    colloquial: Mapping[str, int] = field(default_factory=dict)
    """The words that only colloquial text uses, with their frequencies there."""

    def frequency(self, word: str) -> int:
        """At least 1 for a real word, and 0 for any other."""
        return self.nouns.get(word) or self.adjectives.get(word) or self.others.get(word, 0)

    def is_nominal(self, word: str) -> bool:
        """Whether a word is a noun or an adjective. A compound is what its last part is."""
        if word in self.nouns or word in self.adjectives:
            return True
        _, half_space, last = word.rpartition(HALF_SPACE)
        return bool(half_space) and (
            word in self.others or (len(last) > 2 and self.is_nominal(last))
        )
