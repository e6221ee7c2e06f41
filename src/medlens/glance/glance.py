"""Merges repeated findings and puts the case in order."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TypeVar

from medlens.glance.words import stems
from medlens.text.findings import Finding, Group, Place
from medlens.text.results import Category, Status

T = TypeVar("T")

_GROUPS = {
    Category.BACKGROUND: Group.BACKGROUND,
    Category.PROBLEM: Group.PROBLEMS,
    Category.MEDICATION: Group.MEDICATIONS,
    Category.PROCEDURE: Group.PROCEDURES,
}
_ORDER = list(Group)


def group_of(category: Category, status: Status | None, person: str | None) -> Group:
    """A finding's heading. No status means that a question about it got no clear answer."""
    if person:
        return Group.OTHERS
    if category == Category.ALLERGY:
        return Group.ALLERGIES
    if status is None:
        return Group.UNANSWERED
    if status == Status.PRESENT:
        return _GROUPS.get(category, Group.DETAILS)
    return Group.DENIED if status == Status.ABSENT else Group.UNCERTAIN


def at_a_glance(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    by_name: dict[tuple[object, ...], dict[tuple[object, ...], list[Finding]]] = {}
    for finding in findings:
        name = (
            stems(finding.text) or finding.text,
            finding.person,
            finding.category == Category.ALLERGY,
        )
        same = (_sites(finding), finding.status, finding.group)
        by_name.setdefault(name, {}).setdefault(same, []).append(finding)
    shown: list[Finding] = []
    for repeats in by_name.values():
        shown += _with_conflicts(_with_follow_ups([_merged(each) for each in repeats.values()]))
    return tuple(sorted(shown, key=lambda finding: _ORDER.index(finding.group)))


def _sites(finding: Finding) -> frozenset[frozenset[str]]:
    return frozenset(stems(detail.text) for detail in finding.details if detail.kind == "site")


def _merged(repeats: Sequence[Finding]) -> Finding:
    return repeats[0]._replace(
        mentions=_once(each.mentions for each in repeats),
        details=_once(each.details for each in repeats),
        quotes=_widest(_once(each.quotes for each in repeats)),
    )


def _with_follow_ups(findings: list[Finding]) -> list[Finding]:
    """Findings of one name. An open question is quoted under the finding that it asks about."""
    kept = [each for each in findings if each.group != Group.UNANSWERED]
    for asked in (each for each in findings if each.group == Group.UNANSWERED):
        for number, each in enumerate(kept):
            # A denial does not answer a question that was asked after it.
            is_later = each.mentions[-1] > asked.mentions[-1]
            denies = each.status == Status.ABSENT and is_later and _sites(asked) == _sites(each)
            affirms = each.status == Status.PRESENT and _sites(asked) <= _sites(each)
            if denies or affirms:
                kept[number] = each._replace(quotes=_widest(each.quotes + asked.quotes))
                break
        else:
            kept.append(asked)
    return kept


def _with_conflicts(findings: list[Finding]) -> list[Finding]:
    """Findings of one name. Those that say both yes and no stand together, in order."""

    def overlap(one: Finding, other: Finding) -> bool:
        return not _sites(one) or not _sites(other) or bool(_sites(one) & _sites(other))

    settled = [each for each in findings if each.status != Status.UNCERTAIN]
    conflicting = [
        one
        for one in settled
        if any(one.status != other.status and overlap(one, other) for other in settled)
    ]
    group = min((each.group for each in conflicting), key=_ORDER.index, default=Group.PROBLEMS)
    together = [each._replace(group=group, conflict=True) for each in conflicting]
    return together + [each for each in findings if each not in conflicting]


def _once(lists: Iterable[Iterable[T]]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(chain.from_iterable(lists)))


def _widest(quotes: Iterable[Place]) -> tuple[Place, ...]:
    """In order, without any quote that lies inside another."""
    kept: list[Place] = []
    for quote in sorted(quotes, key=lambda quote: (quote.message, quote.start, -quote.end)):
        if not kept or kept[-1].message != quote.message or quote.end > kept[-1].end:
            kept.append(quote)
    return tuple(kept)
