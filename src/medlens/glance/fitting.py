"""Chooses what the summary has room for."""

import math
from collections.abc import Sequence

from medlens.glance.items import Heading, Item, count_words, quoted, wordings
from medlens.text.findings import Conversation, Detail, Finding, Group
from medlens.text.results import Category, Status
from medlens.text.tokens import words_of

# The summary's length in words: a share of the conversation's, between two bounds.
SHARE, FEWEST_WORDS, MOST_WORDS = 0.37, 24, 110
_KEPT_FOR_DETAILS = 15  # of MOST_WORDS
ESSENTIAL = 0.45  # a finding of this importance is shown although the share is spent
TRIVIAL = 0.08  # and one of less is left out of a long summary although there is room
MOST_DETAILS = 4

_NEVER_BARE = (Category.ALLERGY, Category.MEDICATION, Category.PROCEDURE)
_DETAIL_ORDER = ("reaction", "result", "dose", "site", "time", "severity")


def fit(chat: Conversation, items: Sequence[Item], fixed: Sequence[Item]) -> None:
    """Spends the words that `fixed` leaves: on what matters, its details, and then the rest."""
    total = sum(count_words(message.text) for message in chat.messages)
    share = min(MOST_WORDS, max(FEWEST_WORDS, SHARE * total))
    page = _Page([item for item in fixed if item.shown])
    ranked = [(item, chat.findings[item.finding]) for item in items if item.finding is not None]
    ranked.sort(key=lambda each: -_weight(each[1]))

    for item, finding in ranked:
        item.shown = False
        if _weight(finding) >= ESSENTIAL:
            page.show(item, finding, MOST_WORDS - _KEPT_FOR_DETAILS)
    for item, finding in ranked:
        is_main = finding.importance == 1
        needs_it = is_main or finding.category in _NEVER_BARE
        page.add_details(item, finding, 2 if is_main else 1, MOST_WORDS if needs_it else share)
    for item, finding in ranked:
        if not item.shown:
            is_trivial = finding.importance < TRIVIAL
            page.show(item, finding, min(share, 2 * FEWEST_WORDS) if is_trivial else share)
    for most in range(1, MOST_DETAILS + 1):
        for item, finding in ranked:
            page.add_details(item, finding, most, share)
    for item, finding in ranked:
        if finding.status != Status.ABSENT:  # a denial has had its own from the start
            item.details += wordings(page.details[id(item)] if item.shown else finding.details)


class _Page:
    """What has been chosen so far, and how many words it takes."""

    def __init__(self, fixed: Sequence[Item]) -> None:
        self.details: dict[int, list[Detail]] = {}
        self._said: dict[Heading, list[set[str]]] = {item.heading: [] for item in fixed}
        self._quotes = {item.quote for item in fixed}
        self._words = sum(map(count_words, [*self._said, *(item.text for item in fixed)]))

    def _affords(self, text: str, limit: float) -> bool:
        if fits := self._words + count_words(text) <= limit:
            self._words += count_words(text)
        return fits

    def show(self, item: Item, finding: Finding, limit: float) -> None:
        """Unless it only repeats: "dry" adds nothing to "dry itchy skin"."""
        sites = (detail.text for detail in finding.details if detail.kind == "site")
        words = set(words_of(" ".join([item.text, *sites])))
        if finding.category == Category.PROBLEM and any(
            map(words.issubset, self._said.get(item.heading, ()))
        ):
            return
        quote = "" if (quote := _doubt(finding)) in self._quotes else quote
        heading = "" if item.heading in self._said else item.heading
        if self._affords(f"{heading} {item.text} {quote}", limit):
            item.shown, item.quote, self.details[id(item)] = True, quote, []
            self._said.setdefault(item.heading, []).append(words)
            if finding.quotes[1:] or finding.unclear:
                self._quotes.add(quote)

    def add_details(self, item: Item, finding: Finding, most: int, limit: float) -> None:
        if item.shown and finding.status != Status.ABSENT and not finding.person:
            chosen = self.details[id(item)]
            for detail in _telling(finding)[len(chosen) : most]:
                if not self._affords(detail.text, limit):
                    break
                chosen.append(detail)


def _weight(finding: Finding) -> float:
    """An allergy is never left out, a present problem seldom, and an open question first."""
    if finding.group == Group.ALLERGIES and finding.status != Status.ABSENT:
        return 2
    if finding.group == Group.PROBLEMS and not finding.past:
        return math.sqrt(finding.importance)
    return finding.importance * (0.7 if finding.group == Group.UNANSWERED else 1)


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
    return quoted(finding.quotes[-1].text) if is_unsure and finding.quotes else ""
