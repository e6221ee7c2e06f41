"""What the review pages ask of the server. Each route runs in a thread, as it waits for a disk."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Path, Request
from pydantic import BaseModel, Field

from medlens.explainer import Explainer
from medlens.papers.lay_words.ranker import Ranker
from medlens.review import Workspace, agreement, rulings
from medlens.review.desk import Desk
from medlens.review.queue import Queue, suggested
from medlens.review.records import Choice, Job, Kind, Review, Reviewer, State, Step
from medlens.text.labels import Label
from medlens.text.results import WITH_STATUS, Category, Status
from medlens.text.tokens import is_word, tokenize
from medlens.web.engines import Engines
from medlens.web.problems import Refusal

Json = dict[str, Any]

router = APIRouter()


class Reviewing:
    def __init__(self, workspace: Workspace, engines: Callable[[], Engines]) -> None:
        self.workspace, self.engines = workspace, engines
        self._queue = lru_cache(maxsize=1)(Queue)

    def queue(self) -> Queue:
        engines = self.engines()
        return self._queue(engines.explainer, engines.highlighter)

    def explainer(self) -> Explainer:
        """With the workspace's ranker, which orders candidates for reviewers only."""
        explainer = copy(self.engines().explainer)
        if (folder := self.workspace.ranker).exists():
            explainer.suggester = replace(explainer.suggester, ranker=Ranker.load(folder))
        return explainer


async def _reviewing(request: Request) -> Any:
    return request.app.state.reviewing


Service = Annotated[Reviewing, Depends(_reviewing)]


def _reviewer(service: Service, authorization: Annotated[str, Header()] = "") -> Reviewer:
    if (reviewer := service.workspace.reviewer(authorization.removeprefix("Bearer "))) is None:
        raise Refusal(401, "this link is not valid, or was revoked", {"WWW-Authenticate": "Bearer"})
    return reviewer


Someone = Annotated[Reviewer, Depends(_reviewer)]


async def _desk(service: Service, reviewer: Someone, job: Job) -> Desk:
    if reviewer.lead:
        raise Refusal(403, "a lead sees everyone's answers, and so does not label")
    return Desk(service.workspace, reviewer, job)


async def _highlighting(service: Service, reviewer: Someone) -> Desk:
    return await _desk(service, reviewer, Job.HIGHLIGHT)


async def _explaining(service: Service, reviewer: Someone) -> Desk:
    return await _desk(service, reviewer, Job.EXPLAIN)


async def _leading(service: Service, reviewer: Someone) -> Workspace:
    if not reviewer.lead:
        raise Refusal(403, "only a lead may see others' answers")
    return service.workspace


Own = Annotated[Desk, Depends(_desk)]
Highlighting = Annotated[Desk, Depends(_highlighting)]
Explaining = Annotated[Desk, Depends(_explaining)]
Leading = Annotated[Workspace, Depends(_leading)]
Number = Annotated[int, Path(ge=0, lt=2**62)]


class Start(BaseModel):
    assisted: bool = False


class Versioned(BaseModel):
    on: str = Field(max_length=64)
    makes: str = Field(min_length=1, max_length=64)

    def step(self) -> Step:
        return Step(self.on, self.makes)


class Marking(Versioned):
    state: State


class Span(BaseModel):
    start: int
    end: int
    category: Category
    status: Status = Status.PRESENT

    def label(self) -> Label:
        return Label(self.start, self.end, self.category, self.status)


class Change(Start, Versioned):
    remove: list[Span] = Field([])
    add: list[Span] = Field([])


class Answer(BaseModel):
    kind: Kind
    wording: str | None = None
    sense: str | None = None


class Choosing(Versioned):
    choice: Answer | None


class Ruling(BaseModel):
    name: str
    option: int
    was: int


@router.get("/me")
def me(reviewer: Someone) -> Json:
    categories = {category: category in WITH_STATUS for category in Category}
    return {"name": reviewer.name, "lead": reviewer.lead, "categories": categories}


@router.get("/status")
def status(workspace: Leading) -> Json:
    return workspace.status()


@router.get("/agreement")
def report(workspace: Leading) -> Json:
    return agreement.report(workspace) | {"status": workspace.status()}


@router.post("/agreement")
def settle(workspace: Leading, made: list[Ruling]) -> Json:
    rulings.settle(workspace, [rulings.Decision(it.name, it.option, it.was) for it in made])
    return report(workspace)


@router.get("/{job}")
def overview(desk: Own) -> Json:
    return desk.overview()


@router.post("/{job}/next")
def take_next(desk: Own, service: Service, start: Start) -> Json:
    return {"document": service.queue().next(desk, assisted=start.assisted)}


@router.get("/{job}/{document}")
def read(desk: Own, service: Service, document: Number) -> Json:
    stored, review = desk.open(document)
    tokens = zip(*tokenize(stored.text), strict=True)
    reply = {"document": document, "text": stored.text, **_answers(review)}
    if desk.job == Job.EXPLAIN:
        hard = service.explainer().page(stored.text).difficult().terms
        return reply | {
            "words": [(start, end) for token, start, end in tokens if is_word(token)],
            "hard": [
                {"start": term.start, "end": term.end, "worded": bool(term.suggestions)}
                for term in hard
            ],
        }
    spans = suggested(stored, service.engines().highlighter)
    return reply | {
        "words": [(start, end) for token, start, end in tokens if not token.isspace()],
        "parts": stored.parts,
        "suggested": [span._asdict() for span in spans],
    }


@router.get("/{job}/{document}/answers")
def answers(desk: Own, document: Number) -> Json:
    return _answers(desk.open(document)[1])


@router.post("/{job}/{document}/state")
def mark(desk: Own, document: Number, marking: Marking) -> Json:
    return _answers(desk.mark(document, marking.step(), marking.state))


@router.post("/highlight/{document}/spans")
def change_spans(desk: Highlighting, document: Number, change: Change) -> Json:
    remove, add = (map(Span.label, spans) for spans in (change.remove, change.add))
    return _answers(desk.change_spans(document, change.step(), remove, add, change.assisted))


@router.get("/explain/{document}/words/{offset}")
def offer(desk: Explaining, service: Service, document: Number, offset: Number) -> Json:
    place = desk.place(document, offset, service.explainer())
    candidates = [
        {"text": each.text, "source": each.source, "score": each.score, "sense": each.expansion}
        for each in place.candidates
    ]
    return place._asdict() | {"candidates": candidates}


@router.post("/explain/{document}/words/{offset}")
def choose(
    desk: Explaining, service: Service, document: Number, offset: Number, choosing: Choosing
) -> Json:
    place = desk.place(document, offset, service.explainer())
    given = choosing.choice
    choice = Choice(given.kind, given.wording, given.sense) if given else None
    return _answers(desk.choose(document, choosing.step(), place, choice))


def _answers(review: Review) -> Json:
    return {
        "version": review.version,
        "state": review.state,
        "spans": [span._asdict() for span in review.spans],
        "choices": [
            {"start": place.start, "end": place.end, **choice._asdict()}
            | {"lacks_sense": choice.lacks_sense(place)}
            for place, choice in review.choices
        ],
    }
