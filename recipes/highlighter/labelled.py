"""All the labelled text: our stand-off labels on the corpora, and our written messages."""

import json
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any, NamedTuple

import real

from medlens.text.labels import Labelled, label
from medlens.training.messages import is_held_out, written_messages

sys.path.append(str(Path(__file__).parents[1]))
from gold import Gold

LABELS = Path(__file__).parents[1] / "labels"

_FILES = {"aci": "aci-notes"}  # where a corpus's file is not named as its ids begin


@cache
def corpus(corpora: Path, name: str) -> dict[str, dict[str, Any]]:
    lines = (corpora / f"{_FILES.get(name, name)}.jsonl").read_bytes().splitlines()
    return {row["id"]: row for row in map(json.loads, lines)}


def stand_off(corpora: Path, path: Path) -> Iterator[Labelled]:
    """The texts that one file of labels points to."""
    for row in map(json.loads, path.read_bytes().splitlines()):
        source = corpus(corpora, row["id"].partition(":")[0])[row["id"]]
        holder = source["messages"][row["message"]] if "message" in row else source
        text = holder[row.get("field", "text")][row.get("start") : row.get("end")]
        spans = tuple(label(*span) for span in row["spans"])
        cues = tuple((start, end) for start, end in row["cues"])
        yield Labelled(text, spans, cues, row["id"], source.get("category"))


def everything(corpora: Path) -> Iterator[Labelled]:
    yield from written_messages()
    for path in sorted(LABELS.glob("*.jsonl")):
        yield from stand_off(corpora, path)


class Split(NamedTuple):
    own: list[Labelled]
    glances: list[Labelled]  # the glance's labels on real messages
    openings: list[Labelled]  # and on the first messages of its written chats
    unlabelled: list[str]
    held_out: dict[str, list[Labelled]]  # by source


def split(corpora: Path, gold: Gold) -> Split:
    """What either recipe holds out is held out here. No text is nearly a gold one."""

    def far(messages: Iterable[Labelled]) -> list[Labelled]:
        return [message for message in messages if not gold.is_near(message.text)]

    own = far(everything(corpora))
    glances, glances_held_out = map(far, real.split(corpora))
    held_out = {"own": list(filter(is_held_out, own)), "the glance's": glances_held_out}
    kept_back = {message.text for messages in held_out.values() for message in messages}
    own, glances, openings = (
        [message for message in messages if message.text not in kept_back]
        for messages in (own, glances, far(real.written_openings()))
    )
    taken = kept_back | {message.text for message in own + glances}
    texts = dict.fromkeys(text for text in real.texts(corpora) if text not in taken)
    return Split(own, glances, openings, list(filterfalse(gold.is_near, texts)), held_out)
