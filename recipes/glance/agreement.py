"""How well two independent labellings agree: python recipes/glance/agreement.py CORPORA

`agreement/` holds a second pass over some of the texts, made from their plain words alone. Both
passes are model-labelled, so this measures how consistent the labels are, and not how right.
"""

import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from pathlib import Path

from data import HERE, labelled
from marks import ALERTS, REQUESTS, Chat, Mark, read_written
from stand_off import read_real

from medlens.evaluation.agreement import krippendorff_alpha
from medlens.text.tokens import is_word, tokenize

Measure = Callable[[Chat], Sequence[Hashable]]  # a label for each unit; None where it has none


def word_marks(chat: Chat) -> Iterator[Mark | None]:
    """The fact or detail that each word is part of."""
    for turn in chat.turns:
        spans = [mark for mark in turn.marks if not mark.is_clause and mark.kind != "cue"]
        for token, start, end in zip(*tokenize(turn.text), strict=True):
            if is_word(token):
                yield next((each for each in spans if each.start < end and start < each.end), None)


def kinds_among(chat: Chat, kinds: Sequence[str]) -> frozenset[str]:
    return frozenset(mark.kind for turn in chat.turns for mark in turn.marks if mark.kind in kinds)


MEASURES: dict[str, Measure] = {
    "word marked": lambda chat: [mark is not None for mark in word_marks(chat)],
    "word's kind": lambda chat: [mark.kind if mark else "none" for mark in word_marks(chat)],
    "state, where both mark a fact": lambda chat: [
        (mark.state, mark.other) if mark and mark.is_fact else None for mark in word_marks(chat)
    ],
    "has an alert": lambda chat: [bool(kinds_among(chat, ALERTS))],
    "kinds of request": lambda chat: [kinds_among(chat, REQUESTS)],
}


def texts_of(chat: Chat) -> tuple[str, ...]:
    return tuple(turn.text for turn in chat.turns)


def report(title: str, second: Iterable[Chat], first: dict[tuple[str, ...], Chat]) -> None:
    pairs = [(first[texts_of(chat)], chat) for chat in second]
    print(f"{title}: {len(pairs)}")
    for name, measure in MEASURES.items():
        units, chats = [], []
        for one, other in pairs:
            labels = zip(measure(one), measure(other), strict=True)
            both = [unit for unit in labels if None not in unit]
            units += both
            chats += [one.name] * len(both)
        same = sum(one == other for one, other in units)
        alpha = krippendorff_alpha(units, groups=chats)
        figure = f"{alpha.value:.2f} ({alpha.low:.2f} to {alpha.high:.2f})" if alpha else "none"
        print(f"  {name}: alpha {figure}; the same in {same} of {len(units)}")


if __name__ == "__main__":
    corpora, folder = Path(sys.argv[1]), HERE / "agreement"
    first_pass = {texts_of(chat): chat for chat in labelled(corpora) if not chat.unlabelled}
    report("Real messages", read_real(corpora, folder / "real.jsonl"), first_pass)
    report("Written chats", read_written(folder / "written.txt"), first_pass)
