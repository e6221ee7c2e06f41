"""All the labelled text: our stand-off labels on the corpora, and our written messages."""

import json
import sys
from collections.abc import Iterator
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any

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


def split(corpora: Path, gold: Gold) -> tuple[list[Labelled], list[Labelled]]:
    """Our labelled messages, for training and held out. None is nearly a gold one."""
    messages = [message for message in everything(corpora) if not gold.is_near(message.text)]
    return list(filterfalse(is_held_out, messages)), list(filter(is_held_out, messages))
