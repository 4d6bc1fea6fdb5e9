"""Writing a dataset's rows as CoNLL-U, a column at a time."""

import hashlib
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dastur.text.arrays import Flags, Ints, offsets_of, respelt
from dastur.text.languages import PERSIAN
from dastur.text.letters import HALF_SPACE

# The columns and fields that the writer reads.
CONLLU_NAMES = (
    *("source", "record", "doc_id", "sentence", "id", "start_char", "end_char", "form", "clitic"),
    *("lemma", "upos", "xpos", "feats", "head", "deprel", "ezafe", "role", "phrase_role"),
    *("entity", "language"),
)

_join = pc.binary_join_element_wise


def conllu_of(table: pa.Table) -> str:
    return "".join(f"{block}\n" for block in conllu_blocks(table).to_pylist())


def conllu_blocks(table: pa.Table) -> pa.Array:
    """Each sentence's lines, which a blank one must follow. One of no words is left out.

    The format allows less than a text may hold, so `# text` is put together from the tokens.
    """
    lists = table["words"].combine_chunks()
    lengths = lists.value_lengths().to_numpy()
    words, offsets = lists.flatten(), offsets_of(lengths)
    if not len(words):
        return pa.array([], pa.string())
    forms = respelt(words.field("form"), _plain)
    ids = words.field("id").to_numpy()
    starts, ends = (words.field(name).to_numpy() for name in ("start_char", "end_char"))
    apart = np.roll(starts, -1) > ends
    opens = (ids == 1) | ~words.field("clitic").to_numpy(zero_copy_only=False)
    bounds = np.append(np.flatnonzero(opens), len(words))
    firsts, lasts = bounds[:-1], bounds[1:] - 1
    multiword = lasts > firsts
    tokens = _tokens(forms, bounds, apart)

    # A mark that touched the token before it would merge into it under NFC.
    marks = pc.match_substring_regex(tokens, r"^\pM").to_numpy(zero_copy_only=False)
    final = np.roll(ids, -1)[lasts] == 1
    spaced = ~final & (apart[lasts] | np.roll(marks, -1))
    touching = ~final & ~spaced
    texts = _joined(
        _join(tokens, pc.if_else(spaced, " ", ""), ""), np.searchsorted(bounds, offsets)
    )

    no_space = np.zeros(len(words), bool)
    no_space[firsts[touching & ~multiword]] = True
    ranges = _range_lines(ids[firsts], ids[lasts], tokens, touching, multiword)
    before = np.zeros(len(words), np.int32)
    before[firsts[multiword]] = np.arange(len(ranges)) + 1
    ranges = pa.concat_arrays([pa.array([""]), ranges]).take(before)
    foreign = np.repeat(_is_foreign(table).to_numpy(zero_copy_only=False), lengths)
    lines = _joined(_join(ranges, _word_lines(words, forms, foreign, no_space), ""), offsets)
    return _join(_comments(table), "# text = ", texts, "\n", lines, "").filter(lengths > 0)


def _tokens(forms: pa.Array, bounds: Ints, apart: Flags) -> pa.Array:
    """A host with its clitics is one token, in which a half-space stands for any space."""
    sizes = np.diff(bounds)
    shared = np.repeat(sizes > 1, sizes)
    gaps = pc.if_else(apart[shared], " ", "")
    spans = _joined(_join(forms.filter(shared), gaps, ""), offsets_of(sizes[sizes > 1]))
    whole = respelt(spans, lambda span: _plain(span).replace(" ", HALF_SPACE))
    return pc.replace_with_mask(forms.take(bounds[:-1]), pa.array(sizes > 1), whole)


def _range_lines(
    firsts: Ints, lasts: Ints, tokens: pa.Array, touching: Flags, wanted: Flags
) -> pa.Array:
    ranges = _join(*(pa.array(ids[wanted]).cast(pa.string()) for ids in (firsts, lasts)), "-")
    misc = pc.if_else(touching[wanted], "SpaceAfter=No\n", "_\n")
    return _join(ranges, tokens.filter(wanted), *"_" * 7, misc, "\t")


def _word_lines(
    words: pa.StructArray, forms: pa.Array, foreign: Flags, no_space: Flags
) -> pa.Array:
    numbers, heads = (respelt(words.field(name), str) for name in ("id", "head"))
    labels = (respelt(words.field(name), _plain) for name in ("lemma", "upos", "xpos", "feats"))
    relations = respelt(words.field("deprel"), _plain)
    if foreign.any():
        # The format wants a tree, and this is the one that UD gives to unanalysed foreign text.
        is_first = pc.equal(words.field("id"), 1)
        heads = pc.if_else(foreign, pc.if_else(is_first, "0", "1"), heads)
        relations = pc.if_else(foreign, pc.if_else(is_first, "root", "flat:foreign"), relations)
    return _join(numbers, forms, *labels, heads, relations, "_", _misc(words, no_space), "\t")


def _misc(words: pa.StructArray, no_space: Flags) -> pa.Array:
    """There are few ways to fill MISC, so each is spelt out once, and each word picks its own."""
    entries = [["", "Ezafe=Yes"]]
    picks = [words.field("ezafe").fill_null(False).to_numpy(zero_copy_only=False)]
    for key, name in (("NER", "entity"), ("PhraseRole", "phrase_role"), ("Role", "role")):
        labels = pc.dictionary_encode(words.field(name))
        entries.append([*(f"{key}={label}" for label in labels.dictionary.to_pylist()), ""])
        picks.append(labels.indices.fill_null(len(labels.dictionary)).to_numpy())
    entries.append(["", "SpaceAfter=No"])
    shape = [*map(len, entries)]

    def spell(way: int) -> str:
        chosen = map(list.__getitem__, entries, np.unravel_index(way, shape))
        return f"{'|'.join(filter(None, chosen)) or '_'}\n"

    return respelt(pa.array(np.ravel_multi_index([*picks, no_space], shape)), spell)


def _comments(table: pa.Table) -> pa.Array:
    """A sentence's id is made of its place, so it is the same in every export."""
    source, doc_id, record, sentence, language = (
        table[name].combine_chunks()
        for name in ("source", "doc_id", "record", "sentence", "language")
    )
    digest = respelt(source, lambda url: f"{hashlib.sha256(url.encode()).hexdigest()[:12]}-", "")
    document = _join(digest, record.cast(pa.string()), "")
    opens = np.diff(pc.dictionary_encode(document).indices.to_numpy(), prepend=-1) != 0
    opening = _join(
        "# newdoc",
        respelt(doc_id, lambda name: f" id = {_plain(name)}", ""),
        respelt(source, lambda url: f"\n# source = {_plain(url)}", ""),
        "\n",
        "",
    )
    return _join(
        pc.if_else(opens, opening, ""),
        _join("# sent_id = ", document, "-", sentence.cast(pa.string()), "\n", ""),
        pc.if_else(_is_foreign(table), respelt(language, "# language = {}\n".format), ""),
        "",
    )


def _is_foreign(table: pa.Table) -> pa.Array:
    return pc.not_equal(table["language"].combine_chunks(), PERSIAN).fill_null(False)


def _plain(text: str) -> str:
    """In NFC, with no tab, line break or double space, and never empty."""
    return unicodedata.normalize("NFC", " ".join(text.split())) or "_"


def _joined(strings: pa.Array, offsets: Ints) -> pa.Array:
    return pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), strings), "")
