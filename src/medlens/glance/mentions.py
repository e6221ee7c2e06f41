"""From the encoder's output to the mentions of facts, each with its details."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from medlens.glance import links
from medlens.glance.encoding import Integers
from medlens.glance.hints import sigmoid, softmax
from medlens.glance.network import Encoder
from medlens.glance.script import Script
from medlens.highlighting.network import Floats
from medlens.text.findings import Place
from medlens.text.results import WITH_STATUS
from medlens.text.tokens import is_word

# Probabilities, chosen on the held-out labels.
MARKED = 0.25
BELONGS = 0.15
SAME = 0.6

FACT_KINDS = frozenset(map(str, WITH_STATUS))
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
    details: list["Mention"] = field(default_factory=list)
    earlier: "Mention | None" = None  # a mention of the same fact
    has_owner: bool = False


class Output:
    """The encoder's logits for one conversation, by head."""

    def __init__(self, encoder: Encoder, logits: Floats) -> None:
        self.logits, self.columns, self.labels = logits, encoder.columns, encoder.labels

    def chances(self, head: str, logits: Floats | None = None) -> Floats:
        """A column for each of the head's labels; or just a vector, for a yes or no."""
        own = (self.logits if logits is None else logits)[:, self.columns[head]]
        return softmax(own) if own.shape[1] > 1 else sigmoid(own[:, 0])


def find_mentions(
    script: Script, output: Output, also: Iterable[tuple[int, int, str]] = ()
) -> list[Mention]:
    """In order. `also` holds facts that another model marked: tokens, and a kind."""
    kinds = output.chances("kind")
    spans = list(_spans(script, kinds, output.chances("begin"), output.labels["kind"]))
    is_taken = np.zeros(len(kinds), bool)
    for first, stop, _ in spans:
        is_taken[first:stop] = True
    spans = sorted(spans + [span for span in also if not is_taken[span[0] : span[1]].any()])
    if not spans:
        return []

    means = np.stack([output.logits[first:stop].mean(axis=0) for first, stop, _ in spans])
    heads = (output.chances(head, means).tolist() for head in ("state", "other", "key", "main"))
    mentions = []
    for (first, stop, kind), chances, other, key, main in zip(spans, *heads, strict=True):
        place, states = (
            script.place(first, stop),
            dict(zip(output.labels["state"], chances, strict=True)),
        )
        mentions.append(Mention(first, stop, place, kind, states, other, key, main))
    _link(mentions, means[:, output.columns["owner"]], means[:, output.columns["same"]])
    return mentions


def _spans(
    script: Script, kinds: Floats, begins: Floats, labels: Sequence[str]
) -> Iterator[tuple[int, int, str]]:
    is_marked = 1 - kinds[:, 0] >= MARKED
    is_fact = np.array([label in FACT_KINDS for label in labels[1:]])[kinds[:, 1:].argmax(axis=1)]
    starts_anew = (begins > 0.5) | (is_fact != np.roll(is_fact, 1))
    starts_anew[[offset for offset in script.offsets if offset < len(kinds)]] = True
    is_number = np.zeros(len(kinds), bool)
    for first, stop in script.quantities():
        is_number[first:stop], starts_anew[first + 1 : stop] = True, False
        if not is_marked[first] and is_marked[first:stop].any():
            starts_anew[first] = True
        is_marked[first:stop] = is_marked[first:stop].any()
    for first, stop in runs(is_marked, starts_anew):
        if words := [n for n in range(first, stop) if is_number[n] or is_word(script.texts[n])]:
            first, stop = words[0], words[-1] + 1
            yield first, stop, labels[1 + int(kinds[first:stop, 1:].sum(axis=0).argmax())]


def runs(is_in: np.ndarray, starts_anew: np.ndarray) -> Iterator[tuple[int, int]]:
    """The first and stop of each run of tokens that are in."""
    goes_on = is_in[1:] & is_in[:-1] & ~starts_anew[1:]
    firsts = (is_in & ~np.r_[False, goes_on][: len(is_in)]).nonzero()[0]
    lasts = (is_in & ~np.r_[goes_on, False][: len(is_in)]).nonzero()[0]
    return zip(firsts.tolist(), (lasts + 1).tolist(), strict=True)


def _link(mentions: list[Mention], owners: Floats, sames: Floats) -> None:
    places = np.array([(each.place.message, each.first, each.stop - 1) for each in mentions])
    facts = np.flatnonzero([each.kind in FACT_KINDS for each in mentions])
    details = np.flatnonzero([each.kind not in (*FACT_KINDS, "patient") for each in mentions])
    for detail, near, chances in _pointers(owners, places, details, facts):
        best = float(chances.max())
        for fact in near[chances >= max(BELONGS, min(best, 0.5))].tolist():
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
