"""Measures the shipped glance on the held-out labels: measure.py [CORPORA] [--show]"""

import json
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

from data import is_held_out, labelled
from marks import ALERTS, DETAILS, REQUESTS, Chat, Mark

import medlens
from medlens.glance.summary import outline
from medlens.text.tokens import words_of

_UNSETTLED = {"uncertain", "open"}
_GRAVE = {"denied", "allergy", "other"}
_NAMES = {"unsure": "uncertain", "lack": "current", "skip": "none", "void": "none"}

Tally = dict[str, list[bool]]


def wanted_state(mark: Mark) -> str:
    state = _NAMES.get(mark.state, mark.state)
    if mark.other and state != "none":
        return "other"
    return "allergy" if mark.kind == "allergy" and state in ("current", "past") else state


def shown_state(finding: medlens.Finding) -> str:
    if finding.group in ("others", "unanswered"):
        return "other" if finding.group == "others" else "open"
    if finding.status != "present":
        return "denied" if finding.status == "absent" else "uncertain"
    return "allergy" if finding.category == "allergy" else "past" if finding.past else "current"


def _touches(places: Iterable[medlens.Place | medlens.Detail], message: int, mark: Mark) -> bool:
    return any(p.message == message and p.start < mark.end and mark.start < p.end for p in places)


def measure(
    chats: Iterable[Chat], report: Callable[..., None] = lambda *_: None
) -> dict[str, float]:
    tally: Tally = defaultdict(list)
    counts: Counter[str] = Counter()
    for chat in chats:
        result = medlens.highlight_conversation([medlens.Message(*t[:2]) for t in chat.turns])
        marks = [(number, mark) for number, turn in enumerate(chat.turns) for mark in turn.marks]
        _facts(chat, marks, result, tally, report)
        has_alert = any(mark.kind in ALERTS for _, mark in marks)
        if "alert" not in chat.unlabelled:
            tally["alerted" if has_alert else "false_alerts"].append(bool(result.alerts))
            if has_alert != bool(result.alerts):
                report("alert", has_alert, result.alerts or [turn.text for turn in chat.turns])
        asked = {mark.kind for _, mark in marks if mark.kind in REQUESTS}
        found = {request.kind for request in result.requests}
        counts.update(both=2 * len(asked & found), either=len(asked) + len(found))
        counts.update(summary=len(words_of(result.summary)))
        counts.update(words=sum(len(words_of(turn.text)) for turn in chat.turns))
    figures = {name: sum(hits) / len(hits) for name, hits in tally.items()}
    figures["requests"] = counts["both"] / max(1, counts["either"])
    figures["length"] = counts["summary"] / counts["words"]
    return {"facts": len(tally["right"])} | {k: round(v, 3) for k, v in sorted(figures.items())}


def _facts(
    chat: Chat,
    marks: list[tuple[int, Mark]],
    result: medlens.Conversation,
    tally: Tally,
    report: Callable[..., None],
) -> None:
    """A fact is judged once, at its starred mention or else its first."""
    facts: dict[object, tuple[int, Mark]] = {}
    for number, mark in sorted(marks, key=lambda each: (each[1].state == "void", -each[1].stars)):
        if mark.is_fact:
            facts.setdefault(mark.numbers or (number, mark), (number, mark))
    shown_items = {item.finding for _, items in outline(result) for item in items if item.shown}
    in_summary = [each for number, each in enumerate(result.findings) if number in shown_items]
    for finding in in_summary if "kind" not in chat.unlabelled else ():
        places = {(number, mark.start, mark.end) for number, mark in marks if mark.is_fact}
        tally["exact"].append(any(place[:3] in places for place in finding.mentions))
        tally["spurious"].append(
            not any(_touches(finding.mentions, *m) for m in marks if m[1].is_fact)
        )
    for number, mark in facts.values():
        found = [
            f
            for f in result.findings
            if f.group != "details" and _touches(f.mentions, number, mark)
        ]
        wanted, shown = wanted_state(mark), set(map(shown_state, found)) or {"none"}
        if wanted == "none" and not found:
            continue
        false = shown - {wanted, "none"} - _UNSETTLED
        tally["right"].append(shown == {wanted})
        tally["missed"].append(not found)
        tally["misleading"].append(bool(false))
        tally["grave"].append(bool(false & _GRAVE or (false and wanted in _GRAVE)))
        if wanted == "allergy":
            tally["allergies"].append(shown == {wanted})
        if mark.stars:
            tally["kept"].append(any(each in in_summary for each in found))
        if shown != {wanted}:
            around = " / ".join(turn.text for turn in chat.turns[number : number + 2])
            words = chat.turns[number].text[mark.start : mark.end]
            report(
                f"{wanted}>{'+'.join(shown)}", repr(words), around[max(0, mark.start - 80) :][:220]
            )
        attached = [detail for each in found for detail in each.details]
        for place, detail in marks if found else ():
            if detail.kind in DETAILS.values() and detail.kind != "person":
                is_own = set(detail.numbers) & set(mark.numbers) and detail.state != "void"
                tally["details" if is_own else "misattached"].append(
                    _touches(attached, place, detail)
                )


if __name__ == "__main__":
    folders = [Path(each) for each in sys.argv[1:] if each != "--show"]
    held_out = [chat for chat in labelled(*folders or [None]) if is_held_out(chat)]
    groups: dict[str, list[Chat]] = defaultdict(list)
    for each in held_out:
        groups[each.name.split("-")[0] if ".txt" in each.name else "real"].append(each)
    report = print if "--show" in sys.argv else lambda *_: None
    print(json.dumps({name: measure(group, report) for name, group in groups.items()}))
