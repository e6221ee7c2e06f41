"""What a lead rules on, wordings and disputed highlights, and the ruling itself."""

from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any, NamedTuple, TypeVar

from medlens.errors import MedlensError
from medlens.review import consensus, records, wordings
from medlens.review.consensus import Consensus, Dispute
from medlens.review.database import Database
from medlens.review.records import Conflict, Spans, as_json, context
from medlens.review.wordings import Proposal, Standing
from medlens.review.workspace import Workspace
from medlens.text.labels import Labelled, to_inline

NOTHING = "no highlight"
ORIGINAL = "no new wording"

T = TypeVar("T")
Row = dict[str, Any]

_NO_SUCH_NAME = "no disagreement or wording has that name now; the answers may have changed since"


class Decision(NamedTuple):
    name: str  # of a row
    option: int  # counted from 1
    was: int | None = None  # the option that the lead saw chosen, or 0; None overrules any


def settle(workspace: Workspace, decisions: Iterable[Decision]) -> list[str]:
    """All of them or none. Returns the text of each option chosen."""
    with workspace.writing() as db:
        proposed, said = _by_name(db), []
        for decision in decisions:
            if proposal := proposed.get(decision.name):
                ruled = [proposal.approved] if proposal.ruling else []
                wording = _option(proposal.options, ruled, decision)
                wordings.rule(db, proposal, wording)
                said.append(wording or ORIGINAL)
            else:
                said.append(_settle_dispute(db, decision))
        return said


def rule_together(workspace: Workspace, names: Iterable[str], *, approve: bool) -> None:
    """Approve or withdraw all of these wordings, or none."""
    with workspace.writing() as db:
        proposed = _by_name(db)
        for name in names:
            if (proposal := proposed.get(name)) is None:
                raise Conflict(f"{name}: {_NO_SUCH_NAME}")
            if approve and not _obvious(proposal):
                raise MedlensError(f"{name}: reviewers differ on it, so `settle` it by its option")
            wordings.rule(db, proposal, _obvious(proposal) if approve else None)


def wording_rows(db: Database) -> list[Row]:
    """Every wording that is proposed, approved or live."""
    proposed = wordings.proposals(db)
    numbers = as_json(list({vote.document for each in proposed for vote in each.votes}))
    documents = records.documents(db, "id IN (SELECT value FROM json_each(?))", numbers)
    texts = {each.id: each.text for each in documents}
    return [_wording_row(each, texts) for each in proposed]


def dispute_row(agreed: Consensus, dispute: Dispute) -> Row:
    text = agreed.document.text
    return {
        "name": _name_of_dispute(agreed, dispute),
        "standing": Standing.DISPUTED if dispute.settled is None else Standing.SETTLED,
        "document": agreed.document.id,
        "context": context(text, dispute.start, dispute.end),
        "options": [
            {
                "text": _inline(text, dispute, spans),
                "spans": [span._asdict() | {"text": text[span.start : span.end]} for span in spans],
                "reviewers": dispute.versions.get(spans, []),
                "chosen": spans == dispute.settled,
            }
            for spans in _ways(dispute)
        ],
    }


def _wording_row(proposal: Proposal, texts: Mapping[int, str]) -> Row:
    ruling, contested = proposal.ruling, {vote.place for vote in proposal.rivals}
    example = min(
        proposal.votes, key=lambda it: (it.place not in contested, not it.wording), default=None
    )
    rivals = {(vote.reviewer, vote.sense or "") for vote in proposal.rivals}
    return {
        "name": _name_of_proposal(proposal),
        "standing": proposal.standing,
        "term": proposal.term,
        "language": proposal.language,
        "sense": proposal.sense or None,
        "approved": proposal.approved,
        "obvious": _obvious(proposal),
        "live": bool(ruling and ruling.live),
        "withheld": ruling and ruling.withheld,
        "challenged": proposal.is_challenged,
        "rivals": [{"reviewer": name, "sense": sense or None} for name, sense in sorted(rivals)],
        "document": example and example.document,
        "context": example and context(texts[example.document], example.start, example.end),
        "options": [
            {
                "text": wording or ORIGINAL,
                "wording": wording,
                "typed": bool(votes) and all(vote.typed for vote in votes),
                "reviewers": sorted({vote.reviewer for vote in votes}),
                "chosen": bool(ruling) and wording == proposal.approved,
            }
            for wording in proposal.options
            for votes in [[vote for vote in proposal.votes if vote.wording == wording]]
        ],
    }


def _obvious(proposal: Proposal) -> str | None:
    """What "approve" means with no option named: the wording that stands, or an undisputed one."""
    answers = {vote.wording for vote in proposal.votes}
    is_agreed = len(answers) == 1 and not proposal.rivals
    return proposal.approved or (answers.pop() if is_agreed else None)


def _settle_dispute(db: Database, decision: Decision) -> str:
    for agreed in consensus.consensus(db):
        for dispute in agreed.disputes:
            if _name_of_dispute(agreed, dispute) == decision.name:
                ruled = [] if dispute.settled is None else [dispute.settled]
                spans = _option(_ways(dispute), ruled, decision)
                consensus.settle(db, agreed.document.id, dispute, spans)
                return _inline(agreed.document.text, dispute, spans)
    raise Conflict(_NO_SUCH_NAME)


def _option(options: Sequence[T], ruled: Sequence[T], decision: Decision) -> T:
    """`ruled` holds the option that is chosen now, if one is."""
    if not 1 <= decision.option <= len(options):
        raise MedlensError(f"the option must be from 1 to {len(options)}")
    chosen = options.index(ruled[0]) + 1 if ruled else 0
    if decision.was is not None and chosen not in (decision.was, decision.option):
        raise Conflict("a lead has ruled on this in another window")
    return options[decision.option - 1]


def _ways(dispute: Dispute) -> list[Spans]:
    return [*sorted(filter(None, dispute.versions)), ()]


def _inline(text: str, dispute: Dispute, spans: Spans) -> str:
    first = dispute.start
    moved = tuple(span._replace(start=span.start - first, end=span.end - first) for span in spans)
    return to_inline(Labelled(text[first : dispute.end], moved)) if spans else NOTHING


def _by_name(db: Database) -> dict[str, Proposal]:
    return {_name_of_proposal(each): each for each in wordings.proposals(db)}


def _name_of_proposal(proposal: Proposal) -> str:
    return _name([*proposal[:3], *proposal.options])


def _name_of_dispute(agreed: Consensus, dispute: Dispute) -> str:
    return _name([agreed.document.id, dispute.name])


def _name(parts: Iterable[object]) -> str:
    """It changes with the options, so that a lead never settles on one that they have not seen."""
    return sha256(as_json(parts).encode()).hexdigest()[:10]
