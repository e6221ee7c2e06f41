"""The glance in words: a handover, with one line for each heading that has anything."""

import re
from collections.abc import Iterator
from itertools import groupby

from medlens.glance.fitting import fit
from medlens.glance.items import (
    LEFT_OUT,
    LONGEST_QUOTE,
    Heading,
    Item,
    count_words,
    quoted,
    wordings,
)
from medlens.text.findings import Alert, Conversation, Finding, Group, Place
from medlens.text.results import Category, Status
from medlens.text.sentences import one_line, sentences

_SHORT_ANSWER = 5  # words
_ALERT_WORDS = 50  # after which only an alert of a new kind is quoted
_MOST_ALERT_WORDS = 80

_CURRENT = {
    Category.BACKGROUND: Heading.PATIENT,
    Category.PROBLEM: Heading.PROBLEMS,
    Category.MEDICATION: Heading.MEDICINES,
    Category.PROCEDURE: Heading.TESTS,
    Category.MEASUREMENT: Heading.TESTS,
}
_LISTED_WITH_COMMAS = (Heading.PATIENT, Heading.WANTS, Heading.DENIED, Heading.NOT_CHECKED)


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
    fit(chat, findings, items)
    order = list(Heading).index
    everything = sorted(items + findings, key=lambda item: order(item.heading))
    return [(heading, list(run)) for heading, run in groupby(everything, lambda item: item.heading)]


def _alerts(chat: Conversation) -> Iterator[Item]:
    said, kinds, words = set(), set(), 0
    for alert in chat.alerts:
        item = Item(Heading.READ_FIRST, _question(chat, alert), (Place(*alert[:4]),))
        item.quote = quoted(alert.text)
        if item.text.lower() not in said:
            words += count_words(item.text)
            item.shown = words <= (_ALERT_WORDS if alert.kind in kinds else _MOST_ALERT_WORDS)
            words -= 0 if item.shown else count_words(item.text)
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
    if not is_answer or (names_a_problem and count_words(alert.text) > _SHORT_ANSWER):
        return ""
    text = chat.messages[alert.message - 1].text
    said = [text[start:end] for start, end in sentences(text)]
    asked = " ".join([each for each in said if "?" in each] or said[-1:]).split()
    return " ".join([LEFT_OUT] * (len(asked) > LONGEST_QUOTE) + asked[-LONGEST_QUOTE:])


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
        yield Item(Heading.PATIENT, one_line(chat.subject.text), (chat.subject,))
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
        name = f"{one_line(finding.person)}: {denial}{name}"
    item = Item(heading, name, finding.mentions, number)
    if finding.conflict and finding.status == Status.ABSENT:
        item.details.append("but also reported")
    if finding.past and heading != Heading.PAST and finding.category == Category.ALLERGY:
        item.details.append("past")
    # "No pain in my hip" does not deny the pain in the knee.
    if finding.status == Status.ABSENT:
        item.details += wordings(
            [each for each in finding.details if each.kind in ("site", "time")]
        )
    return item
