"""From the encoder's output to the mentions of facts, each with its details."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from medlens.glance import links
from medlens.glance.encoding import Integers
from medlens.glance.hints import sigmoid
from medlens.glance.network import Output
from medlens.glance.script import Script
from medlens.glance.spans import FACT_KINDS, Found, find_spans
from medlens.highlighting.network import Floats
from medlens.text.findings import Place

# Probabilities, chosen on the held-out labels.
SURELY_MARKED = 0.8
BELONGS = 0.15
SAME = 0.7
MAYBE_ALLERGY = 0.1

_SOURCES_AT_ONCE = 64


@dataclass(eq=False)
class Mention:
    """Some words that name a fact, a detail, or the patient."""

    first: int
    stop: int
    place: Place
    kind: str
    states: dict[str, float]
    other: float  # the chance that the fact is someone else's
    key: float
    main: float
    allergy: float  # the chance that it names an allergy
    details: list["Mention"] = field(default_factory=list)
    earlier: "Mention | None" = None  # a mention of the same fact
    has_owner: bool = False


def find_mentions(
    script: Script, output: Output, hints: Floats, clinics: Iterable[Found] = ()
) -> list[Mention]:
    """In order. `clinics` holds the facts that a clinic's own model marked."""
    spans = list(find_spans(script, output, hints))
    is_taken = np.zeros(len(script.texts), bool)
    for span in spans:
        is_taken[span.first : span.stop] = True
    spans = sorted(spans + [span for span in clinics if not is_taken[span.first : span.stop].any()])
    if not spans:
        return []

    means = np.stack([output.logits[span.first : span.stop].mean(axis=0) for span in spans])
    heads = (output.chances(head, means).tolist() for head in ("state", "other", "key", "main"))
    allergies = output.chances("kind", means)[:, output.labels["kind"].index("allergy")].tolist()
    mentions = []
    for span, chances, other, key, main, allergy in zip(spans, *heads, allergies, strict=True):
        first, stop, kind, score = span
        # What may be an allergen must never stand among the medicines.
        kind = "allergy" if kind == "medication" and allergy >= MAYBE_ALLERGY else kind
        states = dict(zip(output.labels["state"], chances, strict=True))
        key *= min(1.0, score / SURELY_MARKED) ** 2
        mentions.append(
            Mention(first, stop, script.place(first, stop), kind, states, other, key, main, allergy)
        )
    _link(mentions, means[:, output.columns["owner"]], means[:, output.columns["same"]])
    return mentions


def _link(mentions: list[Mention], owners: Floats, sames: Floats) -> None:
    places = np.array([(each.place.message, each.first, each.stop - 1) for each in mentions])
    facts = np.flatnonzero([each.kind in FACT_KINDS for each in mentions])
    details = np.flatnonzero([each.kind not in (*FACT_KINDS, "patient") for each in mentions])
    for detail, near, chances in _pointers(owners, places, details, facts):
        best = mentions[near[chances.argmax()]]
        for fact in near[chances >= max(BELONGS, min(chances.max(), 0.5))].tolist():
            # In "pain in my knee but no pain in my hip", no site can be of both.
            if (mentions[fact].states["denied"] > 0.5) == (best.states["denied"] > 0.5):
                mentions[fact].details.append(mentions[detail])
                mentions[detail].has_owner = True
    for fact, near, chances in _pointers(sames, places, facts, facts):
        chances[near >= fact] = 0
        if chances.max() >= SAME:
            mentions[fact].earlier = mentions[near[chances.argmax()]]


def _pointers(
    vectors: Floats, places: Integers, sources: Integers, facts: Integers
) -> Iterator[tuple[int, Integers, Floats]]:
    """Each source, the facts near it, and the chance that it points to each of them."""
    for start in range(0, len(sources) if len(facts) else 0, _SOURCES_AT_ONCE):
        some = sources[start : start + _SOURCES_AT_ONCE]
        low, high = np.searchsorted(facts, some[[0, -1]])
        near = facts[max(0, low - links.REACH) : high + links.REACH]
        chances = sigmoid(links.scores(vectors, places, some, near))
        yield from ((source, near, row) for source, row in zip(some.tolist(), chances, strict=True))
