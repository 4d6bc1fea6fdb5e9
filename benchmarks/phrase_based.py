"""A small phrase-based translation system, after Koehn, Och and Marcu 2003.

eflomal aligns the words. Phrases are translated from left to right, so only the words inside a
phrase can change places.
"""

import tempfile
from collections import Counter, defaultdict
from heapq import nlargest
from math import log
from operator import itemgetter
from pathlib import Path

import eflomal

Tokens = tuple[str, ...]
Links = set[tuple[int, int]]

LONGEST_PHRASE = 4
OPTIONS = 6
BEAM = 6
# Moses's default weights: for each of a phrase's four probabilities, and for the language model.
PHRASE_WEIGHT, LANGUAGE_WEIGHT = 0.2, 0.5
DISCOUNT = 0.75
START, END = ("<s>", "<s>"), ("</s>",)
NEIGHBOURS = [(-1, 0), (0, -1), (1, 0), (0, 1), (-1, -1), (-1, 1), (1, -1), (1, 1)]


class LanguageModel:
    """Trigrams with interpolated Kneser-Ney smoothing."""

    def __init__(self, sentences: list[Tokens]) -> None:
        padded = (START + sentence + END for sentence in sentences)
        grams = Counter(line[at : at + 3] for line in padded for at in range(len(line) - 2))
        bigrams = Counter(gram[1:] for gram in grams)
        self.counts = dict(grams) | bigrams | Counter(gram[1:] for gram in bigrams)
        self.totals, self.kinds = Counter(), Counter()
        for gram, count in self.counts.items():
            self.totals[gram[:-1]] += count
            self.kinds[gram[:-1]] += 1

    def probability(self, gram: Tokens) -> float:
        shorter = self.probability(gram[1:]) if len(gram) > 1 else 1 / self.kinds[()]
        if not (total := self.totals.get(context := gram[:-1])):
            return shorter
        own = self.counts.get(gram, DISCOUNT) - DISCOUNT
        return (own + DISCOUNT * self.kinds[context] * shorter) / total


class WeightedScores(dict):
    """The language model's score of each n-gram, worked out when it is first asked for."""

    def __init__(self, model: LanguageModel) -> None:
        self.model = model

    def __missing__(self, gram: Tokens) -> float:
        self[gram] = score = LANGUAGE_WEIGHT * log(self.model.probability(gram))
        return score


def align(sources: list[Tokens], targets: list[Tokens]) -> list[Links]:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("forward", "reverse")]
        sides = ([*map(" ".join, side)] for side in (sources, targets))
        eflomal.Aligner(n_samplers=1, rel_iterations=0.5).align(*sides, *map(str, files))
        forward, reverse = (map(_links, file.read_text().splitlines()) for file in files)
        return [*map(_grow_diag_final_and, forward, reverse)]


def _links(line: str) -> Links:
    return {tuple(map(int, link.split("-"))) for link in line.split()}


def _grow_diag_final_and(forward: Links, reverse: Links) -> Links:
    links = forward & reverse
    sources, targets = {i for i, _ in links}, {j for _, j in links}
    others, before = sorted(forward ^ reverse), None
    while before != len(links):
        before = len(links)
        for i, j in others:
            is_new = i not in sources or j not in targets
            if is_new and any((i + x, j + y) in links for x, y in NEIGHBOURS):
                links.add((i, j)), sources.add(i), targets.add(j)
    for i, j in others:
        if i not in sources and j not in targets:
            links.add((i, j)), sources.add(i), targets.add(j)
    return links


def _phrase_spans(source: Tokens, target: Tokens, links: Links, wanted: set[Tokens]):
    """The pairs of spans that no link leaves, for the source phrases that are wanted."""
    of_source, of_target = [[] for _ in source], [[] for _ in target]
    for i, j in links:
        of_source[i].append(j), of_target[j].append(i)
    for start in range(len(source)):
        linked = []
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(source)) + 1):
            if source[start:end] not in wanted:
                break
            if not (linked := linked + of_source[end - 1]):
                continue
            first, last = min(linked), max(linked) + 1
            if last - first > LONGEST_PHRASE + 1:
                break
            if all(start <= i < end for places in of_target[first:last] for i in places):
                # An unaligned word on either side may join the phrase.
                firsts = {first, first - (first > 0 and not of_target[first - 1])}
                lasts = {last, last + (last < len(target) and not of_target[last])}
                yield from ((start, end, x, y) for x in firsts for y in lasts)


def _lexical_scores(sources: list[Tokens], targets: list[Tokens], alignments) -> list[list[float]]:
    """For each target word, its log probability given the words that it is linked to."""
    linked = []
    for source, target, links in zip(sources, targets, alignments, strict=True):
        partners = [[] for _ in target]
        for i, j in links:
            partners[j].append(source[i])
        linked.append([(word, x or [None]) for word, x in zip(target, partners, strict=True)])
    pairs = Counter((word, x) for line in linked for word, partners in line for x in partners)
    totals = Counter(x for line in linked for _, partners in line for x in partners)
    return [
        [log(sum([pairs[word, x] / totals[x] for x in given]) / len(given)) for word, given in line]
        for line in linked
    ]


def phrase_table(sources: list[Tokens], targets: list[Tokens], to_translate: list[Tokens]) -> dict:
    """For each phrase of the text to translate, its translations with their scores."""
    wanted = {
        line[at : at + length]
        for line in to_translate
        for at in range(len(line))
        for length in range(1, LONGEST_PHRASE + 1)
    }
    alignments = align(sources, targets)
    forward = _lexical_scores(sources, targets, alignments)
    reverse = _lexical_scores(targets, sources, ([x[::-1] for x in each] for each in alignments))
    counts, lexical = defaultdict(Counter), {}
    for source, target, links, of_target, of_source in zip(
        sources, targets, alignments, forward, reverse, strict=True
    ):
        for start, end, first, last in _phrase_spans(source, target, links, wanted):
            pair = source[start:end], target[first:last]
            counts[pair[0]][pair[1]] += 1
            score = sum(of_source[start:end]) + sum(of_target[first:last])
            lexical[pair] = max(score, lexical.get(pair, score))
    in_english = Counter(
        line[at:end]
        for line in targets
        for at in range(len(line))
        for end in range(at + 1, min(at + LONGEST_PHRASE + 3, len(line)) + 1)
    )
    table = {}
    for phrase, found in counts.items():
        total = found.total()
        table[phrase] = [
            (english, PHRASE_WEIGHT * (log(both) + lexical[phrase, english]))
            for english, count in found.most_common(5 * OPTIONS)
            for both in [(count - DISCOUNT) ** 2 / total / in_english[english]]
        ]
    return table


class Translator:
    def __init__(self, table: dict, model: LanguageModel) -> None:
        self.scores = WeightedScores(model)
        self.options = {
            phrase: nlargest(OPTIONS, options, self._promise) for phrase, options in table.items()
        }

    def _promise(self, option: tuple[Tokens, float]) -> float:
        english, score = option
        grams = (english[max(end - 3, 0) : end] for end in range(1, len(english) + 1))
        return score + sum(self.scores[gram] + 2 for gram in grams)

    def translate(self, source: Tokens, word_bonus: float) -> Tokens:
        """A beam search, with a stack for each number of words done. Unknown words are copied."""
        scores = self.scores
        stacks = [{START: (0.0, START)}] + [{} for _ in source]
        for start in range(len(source)):
            beam = nlargest(BEAM, stacks[start].values(), itemgetter(0))
            for end in range(start + 1, min(start + LONGEST_PHRASE, len(source)) + 1):
                phrase, stack = source[start:end], stacks[end]
                copy = [(phrase, -10.0)] if len(phrase) == 1 else []
                for english, own in self.options.get(phrase, copy):
                    own += word_bonus * len(english)
                    for score, written in beam:
                        score += own
                        tail = written[-2:] + english
                        for at in range(len(english)):
                            score += scores[tail[at : at + 3]]
                        if (state := tail[-2:]) not in stack or stack[state][0] < score:
                            stack[state] = score, written + english
        ends = ((score + scores[line[-2:] + END], line) for score, line in stacks[-1].values())
        return max(ends)[1][len(START) :]

    def tune(self, sources: list[Tokens], targets: list[Tokens]) -> float:
        """The bonus for each word that makes translations as long as their references."""
        wanted = sum(len(word) for line in targets for word in line)
        low, high = 0.0, 4.0
        for _ in range(6):
            bonus = (low + high) / 2
            length = sum(len(word) for line in sources for word in self.translate(line, bonus))
            low, high = (bonus, high) if length < wanted else (low, bonus)
        return (low + high) / 2
