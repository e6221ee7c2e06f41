"""The patient's own words that cannot wait, and those that ask for something."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from medlens.glance.mentions import Mention
from medlens.glance.network import Output
from medlens.glance.script import Script
from medlens.glance.spans import runs
from medlens.text.findings import Alert, AlertKind, AlertPhrase, Request, RequestKind
from medlens.text.tokens import is_word, normalize, words_of

# Probabilities, chosen on the held-out labels. A false alert costs less than a missed one.
ALERT = 0.25
REQUEST = 0.7

_EDGE = 0.3  # of the threshold: a clause goes on while its tokens have that much
_FEWEST_WORDS = 4  # a shorter alert is a fragment, and gets the words around it
_COMPLETED = 5  # tokens that are added to reach the edge of a clause
_BRIDGED = 3  # tokens between two parts of one clause


def find_alerts(
    script: Script, output: Output, mentions: Sequence[Mention], phrases: Sequence[AlertPhrase]
) -> tuple[Alert, ...]:
    # An alert never starts or ends inside a fact or a number.
    starts, stops = np.arange(len(script.texts)), np.arange(len(script.texts)) + 1
    for first, stop in (*script.quantities, *((each.first, each.stop) for each in mentions)):
        starts[first:stop], stops[first:stop] = first, stop
    found = []
    for first, stop, kind in _clauses(script, output, "alert", ALERT):
        if script.count_words(first, stop) < _FEWEST_WORDS:
            first, stop = script.sentence(first, stop, reach=_FEWEST_WORDS)
        first, stop = script.clause(first, stop, _COMPLETED)
        found.append((int(starts[first]), int(stops[stop - 1]), kind))
    kept: list[tuple[int, int, str]] = []
    for first, stop, kind in sorted([*found, *_phrases(script, phrases)]):
        if kept and first < kept[-1][1]:
            kept[-1] = (kept[-1][0], max(stop, kept[-1][1]), kept[-1][2])
        else:
            kept.append((first, stop, kind))
    return tuple(Alert(*script.place(first, stop), AlertKind(kind)) for first, stop, kind in kept)


def find_requests(script: Script, output: Output) -> tuple[Request, ...]:
    return tuple(
        Request(*script.place(first, stop), RequestKind(kind))
        for first, stop, kind in _clauses(script, output, "request", REQUEST)
    )


def _clauses(
    script: Script, output: Output, head: str, threshold: float
) -> Iterator[tuple[int, int, str]]:
    """The runs of the patient's tokens that reach the threshold somewhere, each with its kind."""
    chances = output.chances(head)[:, 1:]
    strengths = chances.sum(axis=1)
    clauses: list[tuple[int, int]] = []
    starts_anew = np.zeros(len(strengths) + 1, bool)
    starts_anew[script.offsets] = True
    if head == "request":  # two requests often stand side by side
        is_sure = chances.max(axis=1) > threshold
        kinds = chances.argmax(axis=1)[is_sure]
        starts_anew[is_sure.nonzero()[0][1:][kinds[1:] != kinds[:-1]]] = True
    for first, stop in runs(strengths >= _EDGE * threshold, starts_anew[:-1]):
        last = clauses[-1][1] if clauses else -_BRIDGED - 1
        if first - last <= _BRIDGED and not starts_anew[last : first + 1].any():
            first = clauses.pop()[0]
        clauses.append((first, stop))
    for first, stop in clauses:
        is_patients = not script.is_doctors(script.message_of(first))
        words = [token for token in range(first, stop) if is_word(script.texts[token])]
        if is_patients and words and strengths[first:stop].max() >= threshold:
            kind = output.labels[head][1 + int(chances[first:stop].sum(axis=0).argmax())]
            yield words[0], words[-1] + 1, kind


def _phrases(script: Script, phrases: Sequence[AlertPhrase]) -> Iterator[tuple[int, int, str]]:
    """Each sentence that holds a clinic's phrase. It is quoted whole, so a denial of it shows."""
    kinds = {tuple(_bare(words_of(phrase.text))): phrase.kind for phrase in phrases}
    sizes = sorted({len(words) for words in kinds} - {0})
    for number, tokens in enumerate(script.tokens if sizes else ()):
        if script.is_doctors(number):
            continue
        places = [n for n, text in enumerate(tokens.texts, script.offsets[number]) if is_word(text)]
        words = _bare(normalize(script.texts[place]) for place in places)
        for size in sizes:
            for at in range(len(words) - size + 1):
                if kind := kinds.get(tuple(words[at : at + size])):
                    yield *script.sentence(places[at], places[at + size - 1] + 1), kind


def _bare(words: Iterable[str]) -> list[str]:
    return [word.replace("'", "") for word in words]
