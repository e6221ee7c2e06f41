"""The teacher: the average of some highlighters and the glance's encoder."""

from collections.abc import Sequence

import numpy as np
from real import CATEGORIES, STATUSES

from medlens.glance.hints import hints
from medlens.glance.mentions import Output
from medlens.glance.network import Encoder
from medlens.highlighter import trimmed
from medlens.highlighting import outputs
from medlens.highlighting.network import Floats, Network
from medlens.text.results import WITH_STATUS
from medlens.text.tokens import tokenize
from medlens.training.finetune import completed
from medlens.training.targets import Example

# The encoder marks fewer words than the highlighter: its chance of 0.25 counts as 0.5 here.
MARK_ODDS = 3

_HAS_STATUS = [category in WITH_STATUS for category in outputs.CATEGORIES]


def taught(teachers: Sequence[Network], texts: Sequence[list[str]]) -> list[Floats]:
    """The mean of the teachers' probabilities, for each text's tokens."""
    blank = [Example(forms, np.full((len(forms), outputs.WIDTH), np.nan, "f")) for forms in texts]
    answers = zip(*(completed(blank, teacher) for teacher in teachers), strict=True)
    return [np.mean([example.targets for example in each], axis=0) for each in answers]


def encoded(encoder: Encoder, text: str) -> Floats:
    """The encoder's probabilities in the highlighter's columns, with NaN for the cues."""
    roles, tokens = ["patient"], tokenize(text)
    logits = encoder.logits(roles, [tokens.texts], hints(roles, [tokens.texts]))
    output = Output(encoder, logits[: len(trimmed(tokens).texts)])
    kinds, states = output.chances("kind"), output.chances("state")
    said = np.full((len(kinds), outputs.WIDTH), np.nan, np.float32)
    unmarked = kinds[:, output.labels["kind"].index("none")]
    scaled = (1 - unmarked) * MARK_ODDS
    said[:, outputs.MARK] = scaled / (scaled + unmarked)
    said[:, outputs.BEGIN] = output.chances("begin")

    categories = [CATEGORIES.get(kind, kind) for kind in output.labels["kind"]]
    said[:, outputs.CATEGORY] = _regrouped(kinds, categories, outputs.CATEGORIES)
    statuses = [STATUSES.get(state, "present") for state in output.labels["state"]]
    said[:, outputs.STATUS] = _regrouped(states, statuses, outputs.STATUSES)
    is_detail = said[:, outputs.CATEGORY][:, _HAS_STATUS].sum(axis=1) < 0.5
    said[is_detail, outputs.STATUS] = np.nan  # the encoder never learned a detail's status
    return said


def _regrouped(chances: Floats, names: Sequence[str], wanted: Sequence[str]) -> Floats:
    """The share of each wanted name, where several columns can have one name."""
    sums = chances @ np.array([[name == each for each in wanted] for name in names]) + 1e-9
    return sums / sums.sum(axis=1, keepdims=True)


def blended(targets: Floats, other: Floats, share: float | Floats) -> Floats:
    """`other` gets that share; where either does not say, the one that does gets it all."""
    mixed = targets + share * (other - targets)
    return np.where(np.isnan(targets), other, np.where(np.isnan(other), targets, mixed))
