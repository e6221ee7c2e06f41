"""The glance in words: a handover, with one line for each heading that has anything."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby

from medlens.text.findings import Alert, Conversation, Detail, Finding, Group, Place
from medlens.text.results import Category, Status
from medlens.text.sentences import sentences

# The summary's length in words: a share of the conversation's, between two bounds.
SHARE, FEWEST_WORDS, MOST_WORDS = 0.36, 24, 120
# A finding of this importance is kept although the share is spent.
ESSENTIAL = 0.5
MOST_DETAILS = 4
LEFT_OUT = "…"

_WORD = re.compile(r"[^\W_]+")
_SHORT_ANSWER = 5  # words
_LONGEST_QUOTE = 24  # words
_ALERT_WORDS = 50  # of MOST_WORDS, after which only an alert of a new kind is quoted
_DETAIL_ORDER = ("reaction", "result", "dose", "site", "time", "severity")


class Heading(StrEnum):
    READ_FIRST = "Read first"
    NOT_CHECKED = "Not checked"
    PATIENT = "Patient"
    PROBLEMS = "Problems"
    WANTS = "Wants"
    ALLERGIES = "Allergies"
    MEDICINES = "Medicines"
    TESTS = "Tests"
    PAST = "Past"
    UNSURE = "Unsure"
    DENIED = "Denied"
    OTHERS = "Others"


_CURRENT = {
    Category.BACKGROUND: Heading.PATIENT,
    Category.PROBLEM: Heading.PROBLEMS,
    Category.MEDICATION: Heading.MEDICINES,
    Category.PROCEDURE: Heading.TESTS,
    Category.MEASUREMENT: Heading.TESTS,
}
_LISTED_WITH_COMMAS = (Heading.PATIENT, Heading.WANTS, Heading.DENIED, Heading.NOT_CHECKED)


@dataclass
class Item:
    """One thing under a heading."""

    heading: Heading
    name: str
    places: tuple[Place, ...] = ()  # where it was said
    finding: int | None = None  # its number among the conversation's findings
    details: list[str] = field(default_factory=list)
    quote: str = ""
    shown: bool = True  # False where the summary has no room for it

    @property
    def text(self) -> str:
        details = f" ({', '.join(self.details)})" if self.details else ""
        return f"{self.name}{details} {self.quote}".strip()


def summary_of(chat: Conversation) -> str:
    lines = []
    for heading, items in outline(chat):
        if shown := [item.text for item in items if item.shown]:
            shown += [LEFT_OUT] * (len(shown) < len(items))
            lines.append(
                f"{heading}: {(', ' if heading in _LISTED_WITH_COMMAS else '; ').join(shown)}"
            )
    return "\n".join(lines)


def outline(chat: Conversation) -> list[tuple[Heading, list[Item]]]:
    """Everything under its heading, with what the summary leaves out marked as not shown."""
    items = [*_alerts(chat), *_about(chat)]
    findings = [
        _item(number, finding, heading)
        for number, finding in enumerate(chat.findings)
        if (heading := _heading(finding))
    ]
    _fit(chat, findings, items)
    order = list(Heading).index
    everything = sorted(items + findings, key=lambda item: order(item.heading))
    return [(heading, list(run)) for heading, run in groupby(everything, lambda item: item.heading)]


def _count(text: str) -> int:
    return len(_WORD.findall(text))


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _quoted(text: str) -> str:
    words = text.split()
    return f'"{" ".join(words[:_LONGEST_QUOTE])}{LEFT_OUT * (len(words) > _LONGEST_QUOTE)}"'


def _alerts(chat: Conversation) -> Iterator[Item]:
    said, kinds, words = set(), set(), 0
    for alert in chat.alerts:
        item = Item(Heading.READ_FIRST, _question(chat, alert), (Place(*alert[:4]),))
        item.quote = _quoted(alert.text)
        if item.text.lower() not in said:
            words += _count(item.text)
            item.shown = words <= (_ALERT_WORDS if alert.kind in kinds else MOST_WORDS - 40)
            words -= 0 if item.shown else _count(item.text)
            said.add(item.text.lower())
            kinds.add(alert.kind)
            yield item


def _question(chat: Conversation, alert: Alert) -> str:
    """What the doctor asked, where the alert is a short answer that would say nothing alone."""
    message = chat.messages[alert.message]
    names_a_problem = any(
        span.category == Category.PROBLEM and span.status == Status.PRESENT
        for span in message.spans
        if span.start < alert.end and alert.start < span.end
    )
    is_answer = alert.message > 0 and chat.roles[alert.message - 1] == "doctor"
    if not is_answer or (names_a_problem and _count(alert.text) > _SHORT_ANSWER):
        return ""
    text = chat.messages[alert.message - 1].text
    said = [text[start:end] for start, end in sentences(text)]
    asked = " ".join([each for each in said if "?" in each] or said[-1:]).split()
    return " ".join([LEFT_OUT] * (len(asked) > _LONGEST_QUOTE) + asked[-_LONGEST_QUOTE:])


def _about(chat: Conversation) -> Iterator[Item]:
    if chat.unchecked:
        numbers = [str(number + 1) for number in chat.unchecked]
        listed = ", ".join(numbers[:5] + [LEFT_OUT] * (len(numbers) > 5))
        which = f"message{'s' * (len(numbers) > 1)} {listed} " if len(chat.messages) > 1 else ""
        places = (
            Place(n, 0, len(chat.messages[n].text), chat.messages[n].text) for n in chat.unchecked
        )
        yield Item(Heading.NOT_CHECKED, f"{which}not in English", tuple(places))
    if chat.subject:
        yield Item(Heading.PATIENT, _one_line(chat.subject.text), (chat.subject,))
    for kind in dict.fromkeys(request.kind for request in chat.requests):
        places = (Place(*request[:4]) for request in chat.requests if request.kind == kind)
        yield Item(Heading.WANTS, kind, tuple(places))


def _heading(finding: Finding) -> Heading | None:
    if finding.group == Group.DETAILS:  # a fragment, unless it is a reading
        is_reading = finding.category == Category.MEASUREMENT and re.search(r"\d", finding.text)
        return Heading.TESTS if is_reading else None
    if finding.group == Group.OTHERS:
        return Heading.OTHERS
    if finding.status != Status.PRESENT:
        return Heading.DENIED if finding.status == Status.ABSENT else Heading.UNSURE
    if finding.category == Category.ALLERGY:
        return Heading.ALLERGIES
    return Heading.PAST if finding.past else _CURRENT[finding.category]


def _item(number: int, finding: Finding, heading: Heading) -> Item:
    name = finding.text
    if finding.status == Status.UNCERTAIN:
        says_allergy = re.search("(?i)all?erg|intoleran", name)
        name += " allergy?" if finding.category == Category.ALLERGY and not says_allergy else "?"
    if finding.person:
        denial = "no " if finding.status == Status.ABSENT else ""
        name = f"{_one_line(finding.person)}: {denial}{name}"
    item = Item(heading, name, finding.mentions, number)
    if finding.conflict and finding.status == Status.ABSENT:
        item.details.append("but also reported")
    if finding.past and heading != Heading.PAST and finding.category == Category.ALLERGY:
        item.details.append("past")
    # "No pain in my hip" does not deny the pain in the knee.
    if finding.status == Status.ABSENT:
        item.details += _wordings(
            [each for each in finding.details if each.kind in ("site", "time")]
        )
    return item


def _wordings(details: Sequence[Detail]) -> list[str]:
    return list(dict.fromkeys(_one_line(each.text) for each in sorted(details)))


def _fit(chat: Conversation, items: list[Item], fixed: list[Item]) -> None:
    """Spends the summary's words: on the findings that matter, their details, and then the rest."""
    total = sum(_count(message.text) for message in chat.messages)
    share = min(MOST_WORDS, max(FEWEST_WORDS, SHARE * total))
    headings = {item.heading for item in fixed if item.shown}
    spent = sum(map(_count, headings)) + sum(_count(item.text) for item in fixed if item.shown)
    quoted = {item.quote for item in fixed}

    def affords(words: int, limit: float) -> bool:
        nonlocal spent
        fits = spent + words <= limit
        spent += words * fits
        return fits

    def show(item: Item, finding: Finding, limit: float) -> None:
        quote = _doubt(finding)
        quote = "" if quote in quoted else quote
        words = _count(f"{item.text} {quote}") + _count(item.heading) * (
            item.heading not in headings
        )
        if affords(words, limit):
            item.shown, item.quote = True, quote
            headings.add(item.heading)
            quoted.add(quote)

    def add_details(item: Item, finding: Finding, most: int, limit: float) -> None:
        if item.shown and finding.status != Status.ABSENT and not finding.person:
            chosen = kept.setdefault(id(item), [])
            for detail in _telling(finding)[len(chosen) : most]:
                if not affords(_count(detail.text), limit):
                    break
                chosen.append(detail)

    kept: dict[int, list[Detail]] = {}
    ranked = [(item, chat.findings[item.finding]) for item in items if item.finding is not None]
    ranked.sort(key=lambda each: -_weight(each[1]))
    for item, finding in ranked:
        item.shown = False
        if _weight(finding) >= ESSENTIAL:
            show(item, finding, MOST_WORDS - 15)
    for item, finding in ranked:
        is_first = finding.importance == 1 or finding.category in (
            Category.ALLERGY,
            Category.PROCEDURE,
        )
        add_details(
            item, finding, 2 if finding.importance == 1 else 1, MOST_WORDS if is_first else share
        )
    for item, finding in ranked:
        if not item.shown:
            show(item, finding, share)
    for most in range(1, MOST_DETAILS + 1):
        for item, finding in ranked:
            add_details(item, finding, most, share)
    for item, finding in ranked:
        if item.shown or finding.status != Status.ABSENT:
            item.details += _wordings(kept.get(id(item), []) if item.shown else finding.details)


def _weight(finding: Finding) -> float:
    """An allergy is never left out for want of room."""
    is_allergy = finding.group == Group.ALLERGIES and finding.status != Status.ABSENT
    return 2 if is_allergy else finding.importance


def _telling(finding: Finding) -> list[Detail]:
    """The first detail of each kind, and then the others."""
    seen: dict[str, int] = {}
    ranked = []
    for detail in finding.details:
        if detail.text.lower() not in finding.text.lower():
            seen[detail.kind] = seen.get(detail.kind, 0) + 1
            ranked.append((seen[detail.kind], _DETAIL_ORDER.index(detail.kind), detail))
    return [detail for *_, detail in sorted(ranked)]


def _doubt(finding: Finding) -> str:
    """The words that left it unsure. The patient's own "could it be" needs none."""
    if finding.group == Group.UNANSWERED and len(finding.quotes) < 2:
        return "(not answered)"
    is_unsure = finding.unclear or finding.group == Group.UNANSWERED
    return _quoted(finding.quotes[-1].text) if is_unsure and finding.quotes else ""
