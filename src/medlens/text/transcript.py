"""A pasted transcript as messages. A form or a note's heading has labels too, and is not one."""

import re
from collections import Counter
from itertools import groupby
from typing import NamedTuple

from medlens.text.document import RELATIVES, ROLES, Message, Role

_LONGEST_TITLE = 1000  # characters before the first turn
_MOST_LINES_A_TURN = 4  # on average, where nothing else shows that people are talking

_TIME = r"(?:[\[(]?\d[\d:/., -]{2,22}\d(?:\s?[AaPp]\.?[Mm]\.?)?[\])]?)"
_CLOCK = r"[\[(]?\d\d?:\d\d(?::\d\d)?(?: ?[AaPp][Mm])?[\])]?"
_NAME = r"[^\W\d_][\w'’.-]{0,30}(?:,? [^\W\d_][\w'’.-]{0,30}){0,4}?(?: #?\d)?"
_ASIDE = r" ?[(\[][^\W\d][^()\[\]\n]{0,40}[)\]]|(?: [–-] | ?/ ?)[A-Z][\w.]{1,20}(?: [A-Z]\w{1,20})?"
_WHO = rf"(?P<who>{_NAME}(?:{_ASIDE})?)"
_COUNT = r"(?:\d{1,3}[.)] (?=(?i:doctor|patient|dr|nurse)\b))?"
_OPENING = rf"^[ \t>*•-]{{0,8}}{_COUNT}(?:(?P<time>{_TIME})[ \t–-]{{0,3}})?\*{{0,2}}"
_LABELS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"{_OPENING}{_WHO}\*{{0,2}}(?:,? ?{_TIME})? ?[:：](?!(?<=\d:)\d|//)\*{{0,2}}",
        rf"{_OPENING}{_WHO},?[ \t]{{1,4}}{_CLOCK}[ \t\r]*$",
        rf"{_OPENING}[\[<](?P<who>[^\W\d][\w .']{{0,30}})[\]>]:?",
        r"(?<=[.?!] )(?P<time>)(?P<who>Doctor|Patient):",  # its line breaks were lost
    )
]
# With no colon, only a role is a label: before a dash, a tab or ">", or on a line of its own.
_BARE_LABEL = re.compile(
    rf"{_OPENING}(?P<who>(?=[A-Z])(?i:{'|'.join(ROLES)})(?:{_ASIDE})??)\*{{0,2}}"
    r"(?: [–—-]{1,2} |\t|>|[ \t\r]*$)",
    re.MULTILINE,
)
_WORD = re.compile(r"[^\W\d_]+")
_TITLES = r"(?:(?i:dr|mr|mrs|ms|miss|prof)\.? )"
_PERSON = re.compile(rf"{_TITLES}?[A-ZÄÖÅ][\w'’-]*\.?(?:,? [A-ZÄÖÅ][\w'’-]*\.?){{0,3}}")
_TALK = re.compile(
    r"(?i)\?|^\W*(yes|yeah|no|nope|hi|hello|ok|okay|thanks|kyllä|ei)\b"
    r"|\b(i|im|ive|my|me|you|your|he|she|we|minulla|olen)\b"
)
_FAMILY = re.compile(r"(?i)famil|relatives|suvu|suku|:\s*\Z")
_INITIALS: dict[str, Role] = {"d": "doctor", "p": "patient"}
_QUALIFIERS = (
    "the s of triage practice duty family member registered on call student medical in law "
    "social health pharmacy care van von der den de la al"
)
_MACHINES = ("system", "developer", "tool")
# Words that open a line of a message or a form, and are nobody's name.
_HEADINGS = """first second third also note ps edit update plan advice dose example question answer
age sex gender name dob date time symptom symptoms complaint history allergies allergy medication
medications medicines meds diagnosis assessment impression temp temperature bp weight height pain
reason result results summary warning important treatment prescription location duration fever"""
_NOT_NAMES = frozenset(_HEADINGS.split())


class Transcript(NamedTuple):
    messages: tuple[Message, ...]
    starts: tuple[int, ...]  # where each message's text begins in the whole
    speakers: tuple[str, ...]  # each message's label as written, such as "Wife" or "Dr. Lee"
    title: str  # what stands before the first turn
    unplaced: tuple[int, ...]  # the messages whose speaker's side could not be told; see `_side`

    @property
    def opening(self) -> tuple[Message, ...]:
        """What stands before the first turn may be the patient's own words, and must be read."""
        return (Message("patient", self.title),) if self.title else ()


class _Label(NamedTuple):
    start: int
    end: int
    who: str
    timed: bool
    said: str  # the first line after it


def read_transcript(text: str) -> Transcript | None:
    """The turns of a text in which a patient's side and a doctor's side talk; otherwise None."""
    return _transcript(text, _labels(text, _LABELS)) or _transcript(
        text, _labels(text, [_BARE_LABEL])
    )


def _transcript(text: str, labels: list[_Label]) -> Transcript | None:
    sides = {who: role for who in {label.who for label in labels} if (role := _role(who))}
    # In a heading, "Patient: Jane Roe" is a name and not something said.
    first = next((n for n, label in enumerate(labels) if _speaks(label, sides)), None)
    if first is None or labels[first].start > _LONGEST_TITLE:
        return None
    sides = _named_in_brackets(sides) | sides
    strangers = _strangers(labels, sides)
    first = min([first, *(n for n, it in enumerate(labels[:first]) if it.who in strangers)])
    turns = _turns(text, labels[first:], sides | strangers)
    ends = [label.start for label, _ in turns[1:]] + [len(text)]
    spoken = [
        (label, role, text[label.end : end])
        for (label, role), end in zip(turns, ends, strict=True)
        if role
    ]
    if not _is_talk(text, [(label, role) for label, role, _ in spoken]):
        return None
    return Transcript(
        tuple(Message(role, said.strip()) for _, role, said in spoken),
        tuple(label.end + len(said) - len(said.lstrip()) for label, _, said in spoken),
        tuple(label.who for label, _, _ in spoken),
        " ".join(text[: turns[0][0].start].split()),
        tuple(
            number
            for number, (label, role, _) in enumerate(spoken)
            if label.who in strangers and role in sides.values()
        ),
    )


def _labels(text: str, patterns: list[re.Pattern[str]]) -> list[_Label]:
    found = {match.start(): match for pattern in patterns for match in pattern.finditer(text)}
    labels: list[_Label] = []
    for start, match in sorted(found.items()):
        if not labels or start >= labels[-1].end:
            said = text[match.end() : match.end() + 200].strip().partition("\n")[0].strip()
            timed = bool(re.search(r"\d:\d\d", match[0]))
            labels.append(_Label(start, match.end(), match["who"], timed, said))
    return labels


def _role(who: str) -> Role | None:
    """The side that a label names: "Nurse Kim", "Sam (son)", but not "Patient name"."""
    if role := _INITIALS.get(who.lower()):
        return role
    if re.fullmatch(r"(?i)dr\b\.? ?[\w-]+", who):
        return "doctor"
    for part in re.split(r"[(\[,]", who):
        words = [word for word in _WORD.findall(part) if word.lower() not in _QUALIFIERS.split()]
        roles = [ROLES[word.lower()] for word in words if word.lower() in ROLES]
        others = [word for word in words if word.lower() not in ROLES]
        is_field = any(word.lower() in _NOT_NAMES or word.lower() == "id" for word in others)
        if roles and not is_field and all(word[0].isupper() for word in others):
            return roles[-1]  # "Patient's nurse"
    return None


def _speaks(label: _Label, sides: dict[str, Role]) -> bool:
    is_name = " " in label.said and _PERSON.fullmatch(label.said) and not _TALK.search(label.said)
    return label.who in sides and not is_name


def _named_in_brackets(sides: dict[str, Role]) -> dict[str, Role]:
    """After "Patient (John):", "John:" is the patient."""
    return {
        part.strip(" )]"): role for who, role in sides.items() for part in re.split("[([]", who)
    }


def _strangers(labels: list[_Label], sides: dict[str, Role]) -> dict[str, Role]:
    """The speakers who have only a name. They are told from headings by how they take turns."""
    counts = Counter(label.who for label in labels)
    answers: Counter[str] = Counter()
    asks: Counter[str] = Counter()
    speakers = set()
    people = [label for label in labels if label.who.lower() not in _MACHINES]
    for before, label in zip([None, *people], people, strict=False):
        who = label.who
        is_heading = not _NOT_NAMES.isdisjoint(who.lower().split())
        if who in sides or is_heading or not _PERSON.fullmatch(who.rstrip(" 0123456789")):
            continue
        was_asked = before and sides.get(before.who) == "doctor" and before.said.endswith("?")
        answers[who] += bool(was_asked)
        asks[who] += label.said.endswith("?")
        is_talk = _TALK.search(label.said)
        if label.timed or (is_talk and (was_asked or asks[who] or counts[who] > 1)):
            speakers.add(who)
    present = {sides[who] for who in counts if who in sides}
    return {who: _side(answers[who], asks[who], present) for who in speakers}


def _side(answers: int, asks: int, present: set[Role]) -> Role:
    """When in doubt, the doctor's: what is said there is never taken for the patient's case."""
    if "patient" not in present:
        return "patient"
    return "patient" if answers > asks else "doctor"


def _turns(
    text: str, labels: list[_Label], sides: dict[str, Role]
) -> list[tuple[_Label, Role | None]]:
    """The labels that start a turn. A machine's turn has no role."""
    turns: list[tuple[_Label, Role | None]] = []
    for label in labels:
        if label.who.lower() in _MACHINES:
            turns.append((label, None))
        elif turns and _is_family_history(text, label, turns[-2:][0][0].end):
            if turns[-1][1] != "patient":  # the patient's answer, of which the label is a part
                turns.append((label._replace(end=label.start, who="Patient"), "patient"))
        elif role := sides.get(label.who):
            turns.append((label, role))
    return turns


def _is_family_history(text: str, label: _Label, since: int) -> bool:
    """ "Mother: breast cancer", where the talk is of the family, is about her and not by her."""
    if label.who.lower() not in RELATIVES or label.timed or _TALK.search(label.said):
        return False
    return bool(_FAMILY.search(text, max(since, label.start - 500), label.start))


def _is_talk(text: str, turns: list[tuple[_Label, Role]]) -> bool:
    changes = len(list(groupby(role for _, role in turns)))
    if changes < 2:
        return False
    if 2 * sum(bool(_TALK.search(label.said)) for label, _ in turns) >= max(len(turns), 3):
        return True
    lines = sum(bool(line.strip()) for line in text.split("\n"))
    asked = any(role == "doctor" and "?" in label.said for label, role in turns)
    return lines <= len(turns) * (_MOST_LINES_A_TURN if changes > 2 or asked else 1)
