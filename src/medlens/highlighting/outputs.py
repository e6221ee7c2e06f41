"""What the network says about each token: the columns of its output, as logits.

A model's folder lists its own heads and labels. Its columns are put into this order as it runs.
"""

from collections.abc import Mapping, Sequence

from medlens.text.results import Category, Status

Heads = Mapping[str, Sequence[str]]  # each head's labels, in the order of a model's columns

CATEGORIES = tuple(Category)
STATUSES = tuple(Status)

MARK = 0  # the token is highlighted; the papers' networks have only this column
DENIAL = 1  # it is a cue that denies
DOUBT = 2  # it is a cue that doubts
# The rest mean something only on a highlighted token.
BEGIN = 3  # it is the first of its span
CATEGORY = slice(4, 4 + len(CATEGORIES))
STATUS = slice(CATEGORY.stop, CATEGORY.stop + len(STATUSES))
WIDTH = STATUS.stop

MARK_ONLY: Heads = {"mark": ["highlighted"]}
HEADS: Heads = {
    **MARK_ONLY,
    "cue": ["denial", "doubt"],
    "boundary": ["begin"],
    "category": CATEGORIES,
    "status": STATUSES,
}
# A folder of format 1 does not list its heads. They are these, whatever becomes of the enums.
FORMAT_1_HEADS: Heads = {
    **MARK_ONLY,
    "cue": ["denial", "doubt"],
    "boundary": ["begin"],
    "category": [
        *("problem", "allergy", "anatomy", "medication", "dose"),
        *("procedure", "measurement", "time", "background", "severity"),
    ],
    "status": ["present", "absent", "uncertain"],
}


def column_order(heads: Heads) -> list[int]:
    """For each column above, the one that holds it in a model with these heads."""
    stored, wanted = _columns(heads), _columns(MARK_ONLY if heads == MARK_ONLY else HEADS)
    if differing := set(stored) ^ set(wanted):
        raise ValueError(f"it and medlens differ on the labels {', '.join(sorted(differing))}")
    return list(map(stored.index, wanted))


def _columns(heads: Heads) -> list[str]:
    return [f"{head}:{label}" for head, labels in heads.items() for label in labels]
