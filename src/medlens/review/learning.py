"""From a workspace's answers to a highlighter, a clinic glossary and a ranker, each measured."""

import json
import shutil
from collections.abc import Collection, Iterable, Mapping, Sequence
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from medlens.errors import MedlensError, needs_extra
from medlens.evaluation.highlights import evaluate
from medlens.explainer import Explainer
from medlens.highlighter import Highlighter
from medlens.papers.lay_words.ranker import Ranker
from medlens.review import consensus, publishing, records, wordings
from medlens.review.consensus import Consensus
from medlens.review.records import Choice, Job, Kind, Place, Stored
from medlens.review.wordings import Proposal, Standing
from medlens.review.workspace import Workspace
from medlens.text.entries import Entry
from medlens.text.folders import StrPath, writing_folder
from medlens.training.conversations import FEWEST_CONVERSATIONS, HELD_OUT
from medlens.training.ranker import first_is_chosen, train_ranker

FEWEST_HELD_OUT = 3  # documents; on fewer, a model's being no worse says nothing

Report = dict[str, Any]


class Chosen(NamedTuple):
    document: Stored
    place: Place
    choice: Choice


def learn(
    workspace: Workspace, *, start: StrPath | None = None, glossary: Collection[Entry] = ()
) -> Report:
    """`start` and `glossary` are the model and the clinic's entries to build on.

    Each of the three parts says whether it was `put_in_place`, and where it was not, `why`.
    """
    Highlighter.load(start)  # a mistake in it is not a lack of labels
    with workspace.reading() as db:
        agreed, proposals = consensus.consensus(db), wordings.proposals(db)
        notes = records.finished(db, Job.EXPLAIN)
        chosen = [
            Chosen(document, place, choice)
            for document, reviews in notes
            for review in reviews
            for place, choice in review.choices
            if choice.wording
        ]
        unfinished = db.execute("SELECT COUNT(*) FROM reviews WHERE state = 'open'").fetchone()[0]
    report: Report = {"unfinished": unfinished}
    texts = {document.id: document.text for document, _ in notes}
    report["glossary"] = _glossary(workspace, proposals, chosen, glossary, texts)
    parts = {
        "ranker": lambda: _ranker(workspace, chosen),
        "highlighter": lambda: _highlighter(workspace, agreed, start),
    }
    for name, part in parts.items():
        try:
            report[name] = part()
        except MedlensError as lack:
            report[name] = {"put_in_place": False, "why": str(lack)}
    report["highlighter"]["unsettled"] = sum(not each.is_whole for each in agreed)
    return report


def is_held_out(document: Stored) -> bool:
    """For good, and with the rest of its patient's, so that no model in place has seen it."""
    name = sha256(document.patient.encode()).hexdigest() if document.patient else document.digest
    return int(name[-8:], 16) < HELD_OUT * 16**8  # the queue's sample goes by the first digits


def _highlighter(
    workspace: Workspace, agreed: Iterable[Consensus], start: StrPath | None
) -> Report:
    whole = [each for each in agreed if each.is_whole]
    sides = [[each for each in whole if is_held_out(each.document) == side] for side in (0, 1)]
    if len(sides[0]) < FEWEST_CONVERSATIONS or len(sides[1]) < FEWEST_HELD_OUT:
        raise MedlensError(
            f"it needs {FEWEST_CONVERSATIONS} documents to learn from and {FEWEST_HELD_OUT} held"
            f" out, and there are {len(sides[0])} and {len(sides[1])}"
        )
    texts, held_out = (
        [text for each in side for text in consensus.labelled(each.document, each.spans)]
        for side in sides
    )
    with needs_extra("train"):
        from medlens.training.finetune import finetune

    with TemporaryDirectory(prefix=".learning-", dir=workspace.folder) as staging:
        folder, before, after = finetune(
            texts, Path(staging, "new"), held_out=held_out, start=start
        )
        if workspace.model.exists():
            before = evaluate(held_out, Highlighter.load(workspace.model))
        # A model that finds more words, but takes a denied one for present, is no better.
        measures = ("pr_auc", "f1", "absent")
        figures = {it: (before[it], after[it]) for it in measures if None is not before.get(it)}
        report = _compared(len(sides[0]), len(sides[1]), figures)
        if report["put_in_place"]:
            manifest = json.loads((folder / "model.json").read_bytes())
            with writing_folder(workspace.model, "model", manifest) as draft:
                for name in manifest["files"]:
                    shutil.move(folder / name, draft)
    return report


def _ranker(workspace: Workspace, chosen: Iterable[Chosen]) -> Report:
    listed = [each for each in chosen if each.choice.kind == Kind.CANDIDATE]
    sides = [[each for each in listed if is_held_out(each.document) == side] for side in (0, 1)]
    choices, held_out = (
        [(each.place.candidates, str(each.choice.wording)) for each in side] for side in sides
    )
    ranker = train_ranker(choices)
    if _documents(sides[1]) < FEWEST_HELD_OUT:
        raise MedlensError(
            f"it needs choices in {FEWEST_HELD_OUT} documents held out, not {_documents(sides[1])}"
        )
    current = Ranker.load(workspace.ranker) if workspace.ranker.exists() else None
    figures = {"first": (first_is_chosen(held_out, current), first_is_chosen(held_out, ranker))}
    report = _compared(_documents(sides[0]), _documents(sides[1]), figures)
    if report["put_in_place"]:
        ranker.save(workspace.ranker)
    return report


def _glossary(
    workspace: Workspace,
    proposals: Sequence[Proposal],
    chosen: Sequence[Chosen],
    clinic: Collection[Entry],
    texts: Mapping[int, str],
) -> Report:
    """It needs no test to pass: a lead has approved each wording."""
    outcomes = list(publishing.outcomes(proposals, clinic, texts))
    with workspace.writing() as db:
        outcomes = publishing.publish(db, outcomes)
    learned = [(proposal, entry) for proposal, entry, _ in outcomes if entry]
    standings = [each.standing for each in proposals]
    report: Report = {"put_in_place": bool(learned), "wordings": len(learned)}
    report |= {each: standings.count(each) for each in Standing if each != Standing.SETTLED}
    report["withheld"] = len(outcomes) - len(learned)
    report["withheld_terms"] = [
        {"term": proposal.term, "wording": proposal.approved, "why": why}
        for proposal, _, why in outcomes
        if why
    ]
    if not learned:
        report["why"] = "none can be applied" if outcomes else "no lead has approved a wording yet"

    if held_out := [each for each in chosen if is_held_out(each.document)]:
        unseen = {each.document.id for each in held_out}
        entries = [
            entry
            for each, entry in learned
            if any(it.wording == each.approved and it.document not in unseen for it in each.votes)
        ]
        shares = [_shown_first(held_out, Explainer([*clinic, *own])) for own in ([], entries)]
        sizes = _documents(chosen) - len(unseen), len(unseen)
        report = _figures(*sizes, {"first": (shares[0], shares[1])}) | report
    return report


def _shown_first(chosen: Sequence[Chosen], explainer: Explainer) -> float:
    """The share of choices whose wording is the one that a patient is shown first."""
    texts = {each.document.id: each.document.text for each in chosen}
    shown = {
        (number, term.start): term.suggestions[0].text
        for number, text in texts.items()
        for term in explainer.explain(text, level="all").terms
        if term.suggestions
    }
    hits = sum(shown.get((it.document.id, it.place.start)) == it.choice.wording for it in chosen)
    return hits / len(chosen)


def _documents(chosen: Iterable[Chosen]) -> int:
    return len({each.document.id for each in chosen})


def _figures(learned_from: int, held_out: int, figures: dict[str, tuple[float, float]]) -> Report:
    report: Report = {"learned_from": learned_from, "held_out": held_out}
    for side, moment in enumerate(("before", "after")):
        report[moment] = {name: round(pair[side] or 0, 3) for name, pair in figures.items()}
    return report


def _compared(learned_from: int, held_out: int, figures: dict[str, tuple[float, float]]) -> Report:
    report = _figures(learned_from, held_out, figures)
    if worse := [name for name in figures if report["after"][name] < report["before"][name]]:
        return report | {"put_in_place": False, "why": f"it is worse in {' and '.join(worse)}"}
    return report | {"put_in_place": True}
