"""Passages into sorted posting keys, as arrays: Python looks at each distinct word once, not at each use."""

from string import ascii_letters, digits

import numpy as np

from edgeqa.index.analyser import NUMERIC, STOP, bigram_hash
from edgeqa.index.postings import CODE_BITS, IN_HEADING, MAX_COUNT, TERM_SHIFT
from edgeqa_index.pruning import Pruning
from edgeqa_index.vocabulary import Vocabulary

_DOT, _DASH, _LETTER, _OTHER = 1, 2, 3, 4  # kinds of byte; "other" is a digit, or part of a longer character
_ASCII_KINDS = (
    {".": _DOT, "-": _DASH, ",": _DASH} | dict.fromkeys(ascii_letters, _LETTER) | dict.fromkeys(digits, _OTHER)
)
_KINDS = bytes(_OTHER if byte > 127 else _ASCII_KINDS.get(chr(byte), 0) for byte in range(256))
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)
_MIX = np.uint64(0x9E3779B97F4A7C15)


class Inverter:
    def __init__(self, language: str, pruning: Pruning) -> None:
        self._pruning = pruning
        self._vocabulary = Vocabulary(language)

    def invert(self, fields: list[bytes]) -> np.ndarray:
        """Sorted uint64 keys. `fields` holds the heading and then the text of each passage, in UTF-8."""
        data = b" ".join([b"", *fields, bytes(8)])
        starts, ends = _chunk_bounds(data)
        terms, chunk_of = self._terms(data.lower(), starts, ends)  # both (terms,)
        field_ends = np.cumsum(np.fromiter(map(len, fields), np.int64, len(fields)) + 1)
        per_field = np.diff(starts.searchsorted(field_ends), prepend=0)
        field_of = np.repeat(np.arange(len(fields), dtype=np.uint32), per_field)[chunk_of]

        present = terms != STOP
        pairs = np.flatnonzero(present[:-1] & present[1:] & (field_of[:-1] == field_of[1:]))
        if not self._pruning.all_bigrams:
            kept = (field_of[pairs] & 1 == 0) | (terms[pairs + 1] & NUMERIC != 0)
            if self._pruning.name_bigrams:
                initial = np.frombuffer(data, np.uint8)[starts]
                capital = ((initial >= ord("A")) & (initial <= ord("Z"))) | (initial > 127)
                kept |= capital[chunk_of[pairs]] & capital[chunk_of[pairs + 1]]
            pairs = pairs[kept]
        words = np.flatnonzero(present)
        uses = np.concatenate([terms[words], bigram_hash(terms[pairs], terms[pairs + 1])])
        return _counted(uses, np.concatenate([field_of[words], field_of[pairs]]))

    def _terms(self, data: bytes, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The hashes of all words in order, and the chunk that each came from."""
        prints = _fingerprints(data, starts, ends)
        samples, kind_of = _distinct(prints)
        table, firsts, sizes = self._vocabulary.look_up(prints[samples], data, starts[samples], ends[samples])
        counts = sizes[kind_of]
        chunk_of = np.repeat(np.arange(len(starts)), counts)
        shift = (firsts + sizes)[kind_of] - counts.cumsum()
        return table[np.arange(len(chunk_of)) + shift[chunk_of]], chunk_of


def _chunk_bounds(data: bytes) -> tuple[np.ndarray, np.ndarray]:
    """Cuts only at ASCII bytes that the analyser never takes into a word, so chunks can be analysed alone."""
    kinds = np.frombuffer(data.translate(_KINDS), np.uint8)
    inside = kinds >= _LETTER
    joining = (kinds[1:-1] == _DOT) | (kinds[1:-1] == _DASH) & (np.maximum(kinds[:-2], kinds[2:]) == _OTHER)
    inside[1:-1] |= joining & inside[:-2] & inside[2:]
    edges = np.flatnonzero(inside[1:] != inside[:-1]) + 1
    return edges[::2].copy(), edges[1::2].copy()


def _fingerprints(data: bytes, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """A uint64 for each chunk: its bytes, if it has at most eight, or else a hash of them."""
    octets = np.ndarray(len(data) - 7, "<u8", data, strides=(1,))
    lengths = ends - starts
    prints: np.ndarray = octets[starts] & _LOW_BYTES.take(lengths, mode="clip")
    longer, done = np.flatnonzero(lengths > 8), 8
    while len(longer):
        left, mixed = lengths[longer] - done, prints[longer] * _MIX
        following = octets[starts[longer] + done] & _LOW_BYTES.take(left, mode="clip")
        prints[longer] = (mixed ^ mixed >> 29) * _MIX + following
        longer, done = longer[left > 8], done + 8
    return prints


def _distinct(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The position of one use of each distinct value, and for each value which of those it is."""
    order = values.argsort()
    first = _run_starts(values[order])
    kind_of = np.empty(len(values), np.int64)
    kind_of[order] = first.cumsum() - 1
    return order[first], kind_of


def _run_starts(values: np.ndarray) -> np.ndarray:
    first = np.ones(len(values), bool)
    first[1:] = values[1:] != values[:-1]
    return first


def _counted(terms: np.ndarray, field_of: np.ndarray) -> np.ndarray:
    """One key for each term in each passage. Even fields are headings, and sort first."""
    uses = terms << TERM_SHIFT | (field_of >> 1 << CODE_BITS | field_of & 1)
    uses.sort()
    firsts = np.flatnonzero(_run_starts(uses >> 1))
    in_text = np.concatenate([np.zeros(1, np.uint32), (uses.astype(np.uint8) & 1).cumsum(dtype=np.uint32)])
    counts = np.diff(in_text[firsts], append=in_text[-1:])
    keys = uses[firsts]
    codes = np.minimum(counts, MAX_COUNT) | (~keys.astype(np.uint32) & 1) * IN_HEADING
    counted: np.ndarray = keys >> 1 << 1 | codes
    return counted
