"""All the glance's labelled conversations, split for training and for measuring."""

import random
import zlib
from pathlib import Path

from augment import has_alert, marks_of
from marks import Chat, Mark, Turn, read_written
from stand_off import read_real

from medlens.text.labels import Labelled

HERE = Path(__file__).parent
HELD_OUT = 0.06

_KINDS = {"anatomy": "site", "measurement": "result"}
_NOT_IN_SPANS = ("other", "key", "main", "alert", "request")
_STATES = {"absent": "denied", "uncertain": "unsure"}


def labelled(corpora: Path | None) -> list[Chat]:
    """Without the corpora, just the written ones."""
    chats = [chat for path in sorted(HERE.glob("written/*.txt")) for chat in read_written(path)]
    for path in sorted(HERE.glob("real/*.jsonl")) if corpora else ():
        chats += read_real(corpora, path)
    for chat in chats:
        if chat.name.startswith("vaers"):  # a report of what happened waits in no queue
            chat.unlabelled = ("alert",)
    return [chat for chat in chats if not chat.faults]


def is_held_out(chat: Chat) -> bool:
    return zlib.crc32(chat.turns[0].text.encode()) < HELD_OUT * 2**32


def from_spans(message: Labelled) -> Chat:
    """One of the highlighter's labelled messages, which the encoder warms up on."""
    marks = [Mark(start, end, "cue") for start, end in _denials(message)]
    for start, end, category, status in message.spans:
        kind = _KINDS.get(category, str(category))
        marks.append(Mark(start, end, kind, state=_STATES.get(status, "current")))
    return Chat("", [Turn("patient", message.text, tuple(marks))], unlabelled=_NOT_IN_SPANS)


def _denials(message: Labelled) -> list[tuple[int, int]]:
    """The cues whose nearest span that is not present is denied, and not just doubted."""
    cued = [span for span in message.spans if span.status in _STATES]
    return [
        (start, end)
        for start, end in (message.cues if cued else None) or ()
        if min(cued, key=lambda span: max(span.start - end, start - span.end)).status == "absent"
    ]


def for_an_epoch(chats: list[Chat], seed: int) -> list[Chat]:
    draw = random.Random(seed)
    return [chat for chat in chats for _ in range(int(_readings(chat) + draw.random()))]


def _readings(chat: Chat) -> float:
    """How often an epoch reads it. Real messages are long and have few traps; alerts are rare."""
    if chat.name.startswith("vaers"):
        return 0.2
    is_rare = has_alert(chat) and not chat.name.startswith("alerts")
    is_rare |= chat.name.startswith("drills") and any(m.kind == "allergy" for m in marks_of(chat))
    return 2 if is_rare else 0.5 if len(chat.turns) == 1 and ".txt" not in chat.name else 1
