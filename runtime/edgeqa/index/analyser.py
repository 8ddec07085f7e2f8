"""Text into terms, and terms into hashes. Changing what this module computes needs a new ANALYSER_VERSION."""

import re
import unicodedata
from itertools import pairwise
from typing import TypeVar

import mmh3
import numpy as np
import Stemmer

from edgeqa.errors import InputError
from edgeqa.stop_words import stop_words

ANALYSER_VERSION = 1
HASH_BITS = 40  # among 30 million terms, 3 in 100,000 share a hash
STOP = 0  # stands for a stop word, which no bigram spans
NUMERIC = 1  # the lowest bit of a word's hash says whether it has a digit
_HASH_MASK = (1 << HASH_BITS) - 1
_MIX = 0x9E3779B97F4A7C15
_ALL_BITS = (1 << 64) - 1

Hashes = TypeVar("Hashes", int, np.ndarray)

# Scripts written without spaces: Thai, Lao, Myanmar, Khmer, kana, Han, and Hangul, whose particles join on.
_UNSPACED = (
    "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u3096\u30a1-\u30fa\u30fc"
    "\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003ffff"
)
_PART = rf"(?:[^\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])+"  # \w lacks the vowel signs of Indic scripts
_TOKEN = re.compile(rf"([{_UNSPACED}]+)|{_PART}(?:(?:\.|(?<=\d)[-,]|[-,](?=\d)){_PART})*")
_ACCENTS = re.compile("[\u00ad\u0300-\u036f\u0591-\u05bd\u0640\u064b-\u065f\u200c\u200d\u2122\ufe0f]+")
_PLAIN = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "\u2010": "-"}
_NOT_PLAIN = re.compile(f"[{''.join(_PLAIN)}]")  # `str.translate` takes over ten times as long
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_INITIALS = re.compile(r"\w(?:\.\w)+")
_PIECE = re.compile(r"\d+(?:\.\d+)*(?:(?:st|nd|rd|th|s)\b)?|[^\d.,-]+")


def fold(text: str) -> str:
    """Without case, accents, ligatures or full-width forms."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.replace("\u2122", " ")).casefold())
    return _NOT_PLAIN.sub(lambda letter: _PLAIN[letter[0]], unicodedata.normalize("NFC", bare))


def languages() -> list[str]:
    return [*Stemmer.algorithms(), "chinese", "japanese", "korean", "thai", "none"]


class Analyser:
    def __init__(self, language: str) -> None:
        if language not in languages():
            raise InputError(f"unknown language {language!r}: choose from {', '.join(sorted(languages()))}")
        self._stop_words = stop_words(language)
        self._stem = Stemmer.Stemmer(language, 0).stemWord if language in Stemmer.algorithms() else str

    def words(self, text: str) -> list[str]:
        """Stems in order, with "" for each stop word. No word spans white space."""
        words: list[str] = []
        for token in _TOKEN.finditer(fold(text)):
            word = token[0]
            if token[1]:
                words += _characters(word)
            elif word.isalpha() or word.isdecimal():
                words.append(self._word(word))
            else:
                words += self._compound(word)
        return words

    def hashes(self, text: str) -> list[int]:
        if text.isascii() and text.isalpha():  # these two are most of what a build asks for
            return [word_hash(self._word(text.lower()))]
        if text.isascii() and text.isdecimal():
            return [word_hash(text)]
        return [word_hash(word) for word in self.words(text)]

    def _word(self, word: str) -> str:
        return "" if word in self._stop_words else self._stem(word)

    def _compound(self, token: str) -> list[str]:
        """HX-200 and hx200 both give hx, 200 and hx200; v2.10 stays apart from v2.1; U.S. is us."""
        token = _THOUSANDS.sub("", token)
        pieces = _PIECE.findall(token)
        numbers = sum(piece[0].isdecimal() for piece in pieces)
        if not numbers and _INITIALS.fullmatch(token):
            return [self._word("".join(pieces))]
        words = [piece if piece[0].isdecimal() else self._word(piece) for piece in pieces]
        return [*words, "".join(pieces)] if 0 < numbers < len(pieces) else words


def _characters(run: str) -> list[str]:
    """Pairs of characters stand in for words; a Han character can be a word alone."""
    singles = [character for character in run if len(run) == 1 or "\u3400" <= character <= "\u9fff"]
    return [word for single in singles + [a + b for a, b in pairwise(run)] for word in (single, "")]


def word_hash(word: str) -> int:
    if not word:
        return STOP
    hashed: int = mmh3.mmh3_x64_128_utupledigest(word.encode(), 0)[0]
    return (hashed & _HASH_MASK & ~NUMERIC | 2) | (not word.isalpha() and any(map(str.isdecimal, word)))


def bigram_hash(first: Hashes, second: Hashes) -> Hashes:
    """For two words' hashes, or two uint64 arrays of them. The second bit sets pairs apart from words."""
    mixed: Hashes = (((first * _MIX & _ALL_BITS) ^ second) * _MIX & _ALL_BITS) >> (64 - HASH_BITS)
    mixed &= _HASH_MASK & ~2
    return mixed
