"""The lead's view of a workspace: how far reviewers agree, and where they differ."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from statistics import mean
from typing import Any

from medlens.evaluation.agreement import compare
from medlens.evaluation.lay_words import by_word
from medlens.review import consensus, records, rulings
from medlens.review.places import class_of
from medlens.review.records import Job, Review, Stored, context
from medlens.review.wordings import Standing
from medlens.review.workspace import Workspace
from medlens.text.labels import Label
from medlens.text.results import WITH_STATUS

# Table 1 of the lay-words paper: each class, and how many of its 944 hard words fell in it.
CLASSES = {1: ("the first suggestion", 327), 2: ("suggestions 2 to 10", 197), 3: ("typed", 420)}

Report = dict[str, Any]
Finished = Sequence[tuple[Stored, list[Review]]]


def report(workspace: Workspace) -> Report:
    with workspace.reading() as db:
        agreed, notes = consensus.consensus(db), records.finished(db, Job.EXPLAIN)
        wordings = rulings.wording_rows(db)
    shared = [(each.document, each.reviews) for each in agreed if len(each.reviews) > 1]
    measures: dict[str, Callable[[Label | None], Hashable]] = {
        "highlighted": bool,
        "category": lambda span: span and span.category,
        "status": lambda span: span.status if span and span.category in WITH_STATUS else None,
    }
    pairs = [pair for pair in _compared(notes, _classes)["pairs"] if pair["kappa"]]
    return {
        "highlights": {
            "documents": len(shared),
            "reviews": sum(len(reviews) for _, reviews in shared),
            "assisted": sum(review.assisted for _, reviews in shared for review in reviews),
            "alpha": {
                name: _compared(shared, partial(_marks, measure))["alpha"]
                for name, measure in measures.items()
            },
            "disagreements": [
                rulings.dispute_row(each, it) for each in agreed for it in each.disputes
            ],
            "inconsistent": [
                {"phrase": phrase, "ways": [_way(*way) for way in ways.items()]}
                for phrase, ways in consensus.inconsistent(agreed).items()
            ],
        },
        "lay_words": {
            "documents": sum(len(reviews) > 1 for _, reviews in notes),
            "kappa": round(mean(pair["kappa"]["value"] for pair in pairs), 3) if pairs else None,
            "pairs": pairs,
            "classes": _table(notes),
            "accepted": sum(bool(row["approved"]) for row in wordings),
            "disagreements": [row for row in wordings if row["standing"] != Standing.INHERITED],
            "inherited": [row for row in wordings if row["standing"] == Standing.INHERITED],
        },
    }


def _compared(done: Finished, labels: Callable[[Stored, Review], Sequence[Hashable]]) -> Report:
    raters: dict[str, dict[Hashable, Sequence[Hashable]]] = defaultdict(dict)
    for document, reviews in done:
        for review in reviews if len(reviews) > 1 else ():
            raters[review.reviewer][document.id] = labels(document, review)
    return compare(raters)


def _marks(
    measure: Callable[[Label | None], Hashable], document: Stored, review: Review
) -> list[Hashable]:
    messages = consensus.labelled(document, review.spans)
    return [measure(span) for each in messages for span in by_word(each.text, each.spans)]


def _classes(document: Stored, review: Review) -> list[int]:
    """As in the paper, every word has one, and a word that was left alone has 4."""
    classes = {Label(*place[:2]): class_of(place, choice) for place, choice in review.choices}
    return [classes[mark] if mark else 4 for mark in by_word(document.text, classes)]


def _table(notes: Finished) -> list[Report]:
    choices = (pair for _, reviews in notes for review in reviews for pair in review.choices)
    counts = Counter(class_of(*pair) for pair in choices)
    ours, theirs = counts.total() - counts[4], sum(count for _, count in CLASSES.values())
    return [
        {"class": number, "meaning": meaning, "count": counts[number]}
        | {"share": round(counts[number] / ours, 4) if ours else None}
        | {"paper": round(count / theirs, 4)}
        for number, (meaning, count) in CLASSES.items()
    ]


def _way(category: str | None, uses: list[consensus.Use]) -> Report:
    document, start, end = uses[0]
    return {
        "category": category,
        "count": len(uses),
        "documents": sorted({use.document.id for use in uses}),
        "context": context(document.text, start, end),
    }
