"""Add sentences to a file of the everyday corpus, and correct their labels.

    python examples/label_sentences.py corpus/train/chat.txt < lines.txt

Each line that it reads is one of these:

    TEXT                   A new sentence. `accurate` labels it, and it is shown with its number.
                           A ~ hides a definite ه, or an ezafe typed so, from the tagger: فیلم~ه.
    #7 1|3:vocative 2|-ez  New labels for words 1 and 2 of sentence 7.
    #7 2>5 ...             First hangs all that depends on word 2 on word 5.
    #7 3-4=گوشی +م         Other words for words 3 to 4. The sentence is labelled and shown afresh.
    #7                     Shows sentence 7.
    #7 drop                Removes it. Later sentences are renumbered when the run ends.

Braces show what `fast` says where it disagrees. A line that is refused changes nothing.
"""

import re
import sys
from collections.abc import Iterable, Sequence
from copy import deepcopy
from pathlib import Path

import dastur
from dastur.corpora.formats import inline
from dastur.corpora.sentence import Sentence
from dastur.errors import DasturError
from dastur.text.morphology.tags import SPELT_OUT, Tag

HIDDEN_HE = re.compile(r"~ه")
NEW_WORDS = re.compile(r"(\d+)(?:-(\d+))?=(.*)")


def split(texts: Sequence[str]) -> list[Sentence]:
    nlp = dastur.load(layers=["pos"], sentences="none")
    documents = nlp.pipe([HIDDEN_HE.sub("", text) for text in texts])
    return [
        inline.sentence_of(
            [{"form": word.norm, "clitic": word.clitic} for word in document.words],
            HIDDEN_HE.sub("ه", text),
        )
        for text, document in zip(texts, documents, strict=True)
    ]


def labelled(sentences: Sequence[Sentence], model: str) -> list[Sentence]:
    def spelt_out(sentence: Sentence) -> list[str]:
        words = zip(sentence.forms, sentence.clitics, strict=True)
        return [SPELT_OUT.get(form, form) if clitic else form for form, clitic in words]

    nlp = dastur.load(model, layers=["pos", "ezafe", "tree", "entities"])
    rows = nlp.annotate_words(map(spelt_out, sentences))["words"].to_pylist()
    for sentence, words in zip(sentences, rows, strict=True):
        hosts = [*sentence.clitics[1:], False]
        for i, word in enumerate(words):
            word |= {
                "form": sentence.forms[i],
                "clitic": sentence.clitics[i],
                "tag": Tag(*(word[field] or "_" for field in Tag._fields)).label,
                "ezafe": bool(word["ezafe"]) and not hosts[i],
                "entity": word["entity"] or "O",
            }
    return [inline.sentence_of(x, y.text) for x, y in zip(rows, sentences, strict=True)]


def resplit(sentence: Sentence, first: int, last: int, new: str) -> Sentence:
    words = [word.partition("|")[0] or "|" for word in inline.written_words(sentence)]
    words[first - 1 : last] = new.split()
    return inline.sentence_of([*map(inline.read_word, words)], sentence.text)


def corrected(sentence: Sentence, edits: Iterable[str]) -> Sentence:
    sentence = deepcopy(sentence)
    heads, relations = sentence.layers["head"], sentence.layers["deprel"]
    for edit in sorted(edits, key=lambda edit: ">" not in edit):
        if match := re.fullmatch(r"(\d+)>(\d+)", edit):
            old, new = map(int, match.groups())
            heads[:] = [new if head == old else head for head in heads]
        elif (match := re.fullmatch(r"(\d+)(\|.*)", edit)) and 0 < int(match[1]) <= len(heads):
            for layer, label in inline.read_labels(match[2]).items():
                sentence.layers[layer][int(match[1]) - 1] = label
        else:
            raise DasturError(f"{edit!r} is no correction of this sentence.")
    if relations[-1] == "punct" and 0 in heads:
        heads[-1] = heads.index(0) + 1
    inline.check_sentence(sentence)
    return sentence


def shown(sentence: Sentence, rival: Sentence) -> str:
    words = []
    pairs = zip(inline.written_words(sentence), inline.written_words(rival), strict=True)
    for number, (word, other) in enumerate(pairs, 1):
        own, others = word.split("|"), other.split("|")
        doubts = [label for label in others if label not in own]
        doubts += [f"-{x}" for x in own if x in ("ez", "PER", "LOC", "ORG") and x not in others]
        if doubts and "PUNCT" not in own:
            word += "{" + ",".join(doubts) + "}"
        has_tag = any(label in inline.TAGS for label in own)
        words.append(f"{number}{word}{'' if has_tag else '|NO-TAG'}")
    return " ".join(words)


def main(path: Path, lines: Iterable[str], teacher: str = "accurate") -> int:
    stored = path.read_text("utf-8").splitlines() if path.exists() else []
    sentences = dict(enumerate(inline.read_inline(stored, str(path)), 1))
    count, status = len(sentences), 0
    texts, fresh, asked = [], set(), set()
    for line in filter(None, map(str.strip, lines)):
        if not (match := re.fullmatch(r"#(\d+)(?: +(.*))?", line)):
            texts.append(line)
            continue
        number, edits = int(match[1]), match[2]
        try:
            if number not in sentences:
                raise DasturError("there is no such sentence.")
            if not edits:
                asked.add(number)
            elif edits == "drop":
                del sentences[number]
            elif new := NEW_WORDS.fullmatch(edits):
                first, last = int(new[1]), int(new[2] or new[1])
                sentences[number] = resplit(sentences[number], first, last, new[3])
                fresh.add(number)
            else:
                sentences[number] = corrected(sentences[number], edits.split())
        except DasturError as error:
            print(f"REFUSED {line}: {error}")
            status = 1
    added = dict(enumerate(split(texts) if texts else [], count + 1))
    sentences |= added
    rivals = {}
    if numbers := sorted((fresh | added.keys()) & sentences.keys()):
        unlabelled = [sentences[number] for number in numbers]
        sentences |= zip(numbers, labelled(unlabelled, teacher), strict=True)
        rivals = dict(zip(numbers, labelled(unlabelled, "fast"), strict=True))
    blocks = (f"{x.text}\n{' '.join(inline.written_words(x))}".strip() for x in sentences.values())
    path.write_text("\n\n".join(blocks) + "\n", "utf-8")
    for place, (number, sentence) in enumerate(sentences.items(), 1):
        if number in rivals or number in asked:
            print(f"#{place} {shown(sentence, rivals.get(number, sentence))}")
    print(f"{path} holds {len(sentences)} sentences.")
    return status


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        sys.exit(main(Path(sys.argv[1]), sys.stdin))
    except DasturError as error:
        sys.exit(str(error))
