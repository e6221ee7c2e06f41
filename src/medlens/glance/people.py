"""Whose fact each span is."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from medlens.glance.turns import Turn
from medlens.glance.words import has, pattern
from medlens.text.findings import Place
from medlens.text.results import Category, Span

_PERSON = (
    r"(?P<lead>(?:<<some_of>> +)?<<possessive>> +(?:(?!<<linking>>|<<joining>>)[\w.-]+ +){0,3}?)?"
    r"(?P<who><<relative>>)(?! +<<clinician>>)(?: +<<relative>>)?"
    # Not the "someone" of "should someone with gout eat meat?"
    r"|<<somebody>>(?=(?<=else)| +(?:at|in|around|ha[sd]|have|is|was|are|got|i)\b)"
)
_MARKER = (
    rf"(?P<person>{_PERSON})|(?P<clinician><<clinician>>)|(?P<writer><<writer>>|\bmy\b)"
    r"|(?P<third><<third_person>>)"
)
_REPORTS = r"(?: +<<auxiliary>>)* +<<reporting>>"
# "diabetes runs in my family", "cancer on my mother's side"
_TRAILING = r"(?:\bruns? (?:\w+ )?in|\bin|\bon|\bfor) +$"
_PREPOSITION = r"\b(?:with|from|to|by|like|as|of|at|than|after|having|had|have|deliver\w+) +$"
_INTRODUCED = r",? +(?:who|that|with|whose|is|has)\b"  # "I have a son who ..."
_RUNS_ON = r"\W*(?:and +)?(?:has|had|was|is|died|passed)\b"  # from the message before
_HELPS = r"(?:tell|told|help|let|give|send|advi[sc]e|show|guide|contact) +$"
_HAS_OBJECT = r"\b(?:with|from|to|like|than|told|keeping|keeps?) +$"
_IN_GENERAL = r"\b(?:in|for|of|have|can|do|normal|healthy|young) +$"
_REMEMBERED = 4  # people
_BEFORE = 24  # characters that are looked at before a marker


class Owner(NamedTuple):
    key: str  # the same for every mention of one person; empty for the writer
    place: Place | None = None


WRITER = Owner("")
_CLINICIAN = Owner("clinician")
Owners = dict[tuple[int, int], Owner | None]


def owners(turns: Iterable[Turn], is_patient: Sequence[bool]) -> Owners:
    """For each of the patient's spans, by message and start: its owner, if anyone is named."""
    reader, found = _Reader(), {}
    for turn in turns:
        if is_patient[turn.number]:
            found.update({(turn.number, span.start): who for span, who in reader.read(turn)})
        else:
            reader.hear(turn)
    return found


class _Reader:
    """Follows who is being spoken of, from one marker to the next."""

    def __init__(self) -> None:
        self.owner: Owner | None = None
        self.is_asked = False  # whether the doctor has just asked about the owner
        self.named: deque[Owner] = deque(maxlen=_REMEMBERED)  # whom "he" may mean, latest first

    def hear(self, turn: Turn) -> None:
        """A doctor's "your mother" is whom "she" then means, and "how old is he?" is about him."""
        if "?" in turn.text:
            self.owner = None
        for found in pattern(r"\byour +(?P<who><<relative>>)").finditer(turn.fluent):
            key = key_of(found["who"])
            known = (who for who in self.named if who.key == key)
            self.named.appendleft(next(known, Owner(key, turn.place(*found.span()))))
        pronoun = pattern(r"\bs?he\b").search(turn.fluent)
        self.is_asked = bool(pronoun and self.named and not has("addressed", turn.text))
        if pronoun and self.is_asked:
            self._pronoun(turn, pronoun, "")

    def read(self, turn: Turn) -> Iterator[tuple[Span, Owner | None]]:
        """Each span with its owner. A span may come again, once a later word names its owner."""
        if not self.is_asked and not pattern(_RUNS_ON).match(turn.fluent):
            self.owner = None
        # "son's" is read as "son", with every offset kept.
        text = pattern(r"(?<=\w\w\w)(?<!\bshe)[’\x27]s\b").sub("  ", turn.fluent)
        events: list[re.Match[str] | Span] = [*pattern(_MARKER).finditer(text), *turn.spans]
        events.sort(key=lambda it: (it.start, 1) if isinstance(it, Span) else (it.start(), 0))
        passed: list[Span] = []
        for event in events:
            if isinstance(event, Span):
                passed.append(event)
                yield event, self.owner
                continue
            before = text[max(0, event.start() - _BEFORE) : event.start()]
            reports = pattern(_REPORTS).match(text, event.end())
            if event["person"] and _is_someone(event, before):
                self._person(turn, event, before, reports)
                if pattern(_TRAILING).search(before):
                    start = turn.sentence_at(event.start())[0]
                    run = _run_before(passed, text, start, event.start())
                    yield from ((span, self.named[0]) for span in run)
            elif event["clinician"] and not self._is_another():
                self.named = deque([_CLINICIAN], _REMEMBERED)
            elif event["writer"]:
                self._writer(turn, event, before, bool(reports))
            elif event["third"] and not reports:
                self._pronoun(turn, event, before)

    def _is_another(self) -> bool:
        return bool(self.owner and self.owner.key)

    def _person(
        self, turn: Turn, event: re.Match[str], before: str, reports: re.Match[str] | None
    ) -> None:
        self.named.appendleft(Owner(key_of(event["who"] or event[0]), turn.place(*event.span())))
        if reports:  # only in "my wife says she ..." is the report about the reporter
            speaks_of_them = has("third_person", turn.text[reports.end() : reports.end() + 12])
        else:
            introduced = pattern(_INTRODUCED).match(turn.text, event.end())
            speaks_of_them = bool(introduced) or not pattern(_PREPOSITION).search(before)
        if speaks_of_them:
            self.owner = self.named[0]

    def _pronoun(self, turn: Turn, event: re.Match[str], before: str) -> None:
        word = event[0].lower()
        if word.startswith(("they", "their")):  # which is as often the tablets or the hospital
            if self.named and has("several", self.named[0].key):
                self.owner = self.named[0]
        elif not (word in ("him", "her") and pattern(_HAS_OBJECT).search(before)):
            other_sex = "female" if has("male", word) else "male"
            fits = (who for who in self.named if not has(other_sex, who.key))
            fits = (who for who in fits if not has("group", who.key))
            unnamed = Owner("she" if other_sex == "male" else "he", turn.place(*event.span()))
            if (meant := next(fits, unnamed)) != _CLINICIAN:
                self.owner = meant

    def _writer(self, turn: Turn, event: re.Match[str], before: str, reports: bool) -> None:
        if reports:
            opens = not turn.text[turn.sentence_at(event.start())[0] : event.start()].strip()
            if opens and self._is_another():
                self.owner = None
            return
        is_object = event[0].lower() == "me" and pattern(_HELPS).search(before)
        # "I" may only stand in another's time or trigger: "she cries when I touch it".
        around = turn.span_at(event.start() - 1)
        is_aside = self._is_another() and around and around.category != Category.PROBLEM
        if not is_object and not is_aside:
            self.owner = WRITER


def key_of(name: str) -> str:
    """The same for one person, whether the doctor or the patient names them."""
    return name.lower().replace("mum", "mom")


def is_person(span: Span) -> bool:
    """Whether a span only names someone, and so is no finding."""
    if span.category != Category.BACKGROUND or pattern(r"\d|\bold\b").search(span.text):
        return False
    text = pattern(r"[’\x27]s\b|^your +").sub("", span.text)
    named = pattern(_MARKER).fullmatch(text)
    return bool(named and not pattern(r"\b(?:boy|girl)\b").fullmatch(text))


def _is_someone(event: re.Match[str], before: str) -> bool:
    """Not "I am a 30 year old", "as a child", "I'm a mother" or "diabetes in children"."""
    if not event["who"] or pattern(r"\b(?:my|our|his|her|their)\b").search(event["lead"] or ""):
        return True
    describes = pattern(r"(?:\bam|\bi'm|\bis|'s|\bas|\bwas|\bbeing|\ba)\W*$").search(before)
    if not event["lead"] and has("several", event["who"]) and pattern(_IN_GENERAL).search(before):
        return False
    is_vague = pattern(r"old|\d|\b(?:boy|girl|ex|patient|client|\w+est)\b").search(event["who"])
    return not describes and not is_vague


def _run_before(spans: Sequence[Span], text: str, start: int, end: int) -> Iterator[Span]:
    """The list of spans that leads up to `end`."""
    gap = pattern(r"(?:\W|and|or|runs?|in|on|for|both|also|does|strongly)*")
    for span in reversed(spans):
        if span.start < start or not gap.fullmatch(text, min(span.end, end), end):
            return
        yield span
        end = span.start
