"""Where the mentions of facts and details start and stop."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from medlens.glance.network import Output
from medlens.glance.script import Script
from medlens.highlighting import outputs
from medlens.highlighting.network import Floats
from medlens.text.results import WITH_STATUS
from medlens.text.tokens import is_word, normalize

# Chosen on the held-out labels.
MARKED = 0.35
HIGHLIGHTERS_SHARE = 0.35
BEGINS = 0.55

FACT_KINDS = frozenset(map(str, WITH_STATUS))

_JOINING = "and or but nor of the is are was were um uh uhm"
_DANGLING = f"{_JOINING} an my his her your our their to with by from at as that"
_EMPTY = f"""{_DANGLING} a i in on for up out off over it its this these those he she we they you me
be been being do does did have has had get gets got can cant cannot dont not no take feel feels
like really very so still just some something anything anybody other least long"""
# No span starts with one of the first, ends with one of the second, or has only the third.
_NEVER_FIRST, _NEVER_LAST, _NEVER_ALONE = (
    frozenset(words.split()) for words in (_JOINING, _DANGLING, _EMPTY)
)


class Found(NamedTuple):
    first: int
    stop: int
    kind: str
    score: float = 1.0


def find_spans(script: Script, output: Output, hints: Floats) -> Iterator[Found]:
    """By the encoder and the shipped highlighter together, which err in different places."""
    kinds, labels = output.chances("kind"), output.labels["kind"][1:]
    highlighted, begun = hints[:-1, outputs.MARK], hints[:-1, outputs.BEGIN]
    scores = (1 - HIGHLIGHTERS_SHARE) * (1 - kinds[:, 0]) + HIGHLIGHTERS_SHARE * highlighted
    # The highlighter was not taught the doctor's words, or people.
    scores = np.maximum(scores, (1 - kinds[:, 0]) ** 2)
    share = HIGHLIGHTERS_SHARE * highlighted
    begins = (1 - share) * output.chances("begin") + HIGHLIGHTERS_SHARE * begun

    is_marked, starts_anew = scores >= MARKED, begins > BEGINS
    starts_anew[[offset for offset in script.offsets if offset < len(kinds)]] = True
    is_number = np.zeros(len(kinds), bool)
    for first, stop in script.quantities:
        is_number[first:stop], starts_anew[first + 1 : stop] = True, False
        starts_anew[first] |= not is_marked[first]
        is_marked[first:stop] = is_marked[first:stop].any()

    for first, stop in runs(is_marked, starts_anew):
        words = {
            token: "" if is_number[token] else _bare(script.texts[token])
            for token in range(first, stop)
            if is_number[token] or is_word(script.texts[token])
        }
        if not _NEVER_ALONE.issuperset(words.values()):
            first = min(token for token, word in words.items() if word not in _NEVER_FIRST)
            stop = max(token for token, word in words.items() if word not in _NEVER_LAST) + 1
            kind = labels[int(kinds[first:stop, 1:].sum(axis=0).argmax())]
            yield Found(first, stop, kind, float(scores[first:stop].mean()))


def _bare(token: str) -> str:
    """Capitals are kept: "ER" and "AS" are no small words."""
    is_name = token.isupper() and len(token) == 2
    return token if is_name else normalize(token).replace("'", "")


def runs(is_in: np.ndarray, starts_anew: np.ndarray) -> Iterator[tuple[int, int]]:
    """The first and stop of each run of tokens that are in."""
    goes_on = is_in[1:] & is_in[:-1] & ~starts_anew[1:]
    firsts = (is_in & ~np.r_[False, goes_on][: len(is_in)]).nonzero()[0]
    lasts = (is_in & ~np.r_[goes_on, False][: len(is_in)]).nonzero()[0]
    return zip(firsts.tolist(), (lasts + 1).tolist(), strict=True)
