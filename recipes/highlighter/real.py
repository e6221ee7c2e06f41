"""The glance's labels as the highlighter's, and the real text that has none."""

import sys
from collections.abc import Iterator
from pathlib import Path

from medlens.text.labels import Label, Labelled, label
from medlens.text.results import WITH_STATUS, Status

sys.path.append(str(Path(__file__).parents[1] / "glance"))
from data import HERE, is_held_out, labelled
from marks import Chat, Mark, Turn
from stand_off import corpus, read_real

# A consultation's labels are left out: they depend on the doctor's turns, which it does not read.
LABELLED = ("questions", "meqsum", "vaers")
CONSULTATIONS = ("mts-dialog", "primock57")
# In words. Shorter turns are "yes" and "no", and longer reports are mostly pasted records.
SHORTEST_TURN, LONGEST_REPORT = 6, 150

CATEGORIES = {"site": "anatomy", "result": "measurement", "reaction": "problem"}
CATEGORIES |= {"person": "background", "patient": "background"}
STATUSES = {"denied": "absent", "unsure": "uncertain"}


def split(corpora: Path) -> tuple[list[Labelled], list[Labelled]]:
    """The glance's labelled real messages, split as its own recipe splits them."""
    training, held_out = [], []
    for name in LABELLED:
        for chat in read_real(corpora, HERE / "real" / f"{name}.jsonl"):
            (held_out if is_held_out(chat) else training).append(_opening_of(chat))
    return training, held_out


def written_openings() -> Iterator[Labelled]:
    """How the glance's written chats open, which tells many problems in plain narrative."""
    for chat in labelled(corpora=None):
        first = chat.turns[0]
        is_corrected = any(mark.state == "void" for mark in first.marks)
        if first.role == "patient" and not (is_corrected or chat.unlabelled or is_held_out(chat)):
            yield _opening_of(chat)


def _opening_of(chat: Chat) -> Labelled:
    """The glance marks no cue that doubts, so a message with a doubt says nothing of its cues."""
    turn = chat.turns[0]
    marks = [mark for mark in turn.marks if not mark.is_clause and mark.state != "skip"]
    spans = tuple(sorted(_label_of(mark) for mark in marks if mark.kind != "cue"))
    cues = tuple((mark.start, mark.end) for mark in marks if mark.kind == "cue")
    has_doubt = any(span.status == Status.UNCERTAIN for span in spans)
    return Labelled(turn.text, spans, None if has_doubt else cues, chat.name)


def _label_of(mark: Mark) -> Label:
    category = CATEGORIES.get(mark.kind, mark.kind)
    status = STATUSES.get(mark.state) if category in WITH_STATUS else None
    return label(mark.start, mark.end, category, status)


def texts(corpora: Path) -> Iterator[str]:
    """First-person reports and patients' turns, labelled or not, but none that is held out."""
    reports = [row["text"] for row in corpus(corpora, "vaers") if row["first_person"]]
    found = [text for text in reports if len(text.split()) <= LONGEST_REPORT]
    for name in CONSULTATIONS:
        turns = (turn for row in corpus(corpora, name) for turn in row["messages"])
        said = [turn["text"] for turn in turns if turn["role"] == "patient"]
        found += [text for text in said if len(text.split()) >= SHORTEST_TURN]
    return (text for text in found if not is_held_out(Chat("", [Turn("patient", text, ())])))
