"""A conversation as the encoder reads it: word pieces with roles, in windows."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from medlens.text.tokens import LINE_BREAK, TokenCache, normalize

Integers = NDArray[np.int64]

WINDOW = 384  # word pieces
MARGIN = 56  # read on each side of the part of a window that is kept
OPENING = 32  # every window starts with the conversation's opening, which says who the patient is

# Rows of BERT's vocabulary that it never used.
OPENERS = {"patient": "[unused1]", "doctor": "[unused2]"}
NEW_LINE = "[unused3]"

_MOST_PIECES = 6  # of one token
_LONGEST_TOKEN = 32
_PARTS = re.compile(r"[^\W_]+|\S")


class WordPieces:
    """BERT's WordPiece, applied to one of medlens's tokens at a time."""

    def __init__(self, vocabulary: Sequence[str]) -> None:
        self.rows = {piece: row for row, piece in enumerate(vocabulary)}
        self.of = TokenCache(self._split)

    def _split(self, token: str) -> tuple[int, ...]:
        form = normalize(token)[:_LONGEST_TOKEN]
        if form == LINE_BREAK:
            return (self.rows[NEW_LINE],)
        if form.isascii():
            form = form.replace("n't", "nt")  # as it is most often typed
        else:
            letters = unicodedata.normalize("NFD", form)
            form = "".join(each for each in letters if not unicodedata.combining(each))
        pieces = [row for part in _PARTS.findall(form) for row in self._longest_first(part)]
        return tuple(pieces[:_MOST_PIECES]) or (self.rows["[UNK]"],)

    def _longest_first(self, word: str) -> Iterator[int]:
        prefix = ""
        while word:
            size = next((n for n in range(len(word), 0, -1) if prefix + word[:n] in self.rows), 0)
            if not size:
                yield self.rows["[UNK]"]
                return
            yield self.rows[prefix + word[:size]]
            word, prefix = word[size:], "##"


class Encoded(NamedTuple):
    """One row for each word piece, in all but `firsts`."""

    pieces: Integers
    roles: Integers  # 1 where the doctor speaks
    tokens: Integers  # the token that the piece is of, over all messages; -1 opens a message
    firsts: Integers  # for each token, its first piece


def encode(roles: Sequence[str], messages: Sequence[Sequence[str]], split: WordPieces) -> Encoded:
    """`messages` holds each message's tokens."""
    pieces: list[int] = []
    speakers: list[int] = []
    tokens: list[int] = []
    firsts: list[int] = []
    for role, message in zip(roles, messages, strict=True):
        pieces.append(split.rows[OPENERS[role]])
        tokens.append(-1)
        for own in map(split.of.__getitem__, message):
            tokens += [len(firsts)] * len(own)
            firsts.append(len(pieces))
            pieces += own
        speakers += [role == "doctor"] * (len(pieces) - len(speakers))
    return Encoded(*(np.array(each, np.int64) for each in (pieces, speakers, tokens, firsts)))


def windows(size: int) -> Iterator[tuple[Integers, slice]]:
    """Each window's pieces, and the run of them whose output is kept. The runs tile the whole."""
    if size <= WINDOW:
        yield np.arange(size), slice(0, size)
        return
    done = WINDOW - MARGIN
    yield np.arange(WINDOW), slice(0, done)
    while done < size:
        room = WINDOW - OPENING - MARGIN
        stop = min(size, done + room)
        keep = stop - done if stop == size else room - MARGIN
        first = OPENING + MARGIN
        yield np.r_[0:OPENING, done - MARGIN : stop], slice(first, first + keep)
        done += keep
