"""Reviewers at work, without a browser. Every text here is made up."""

import json
import urllib.error
import urllib.request
from uuid import uuid4

import medlens
from medlens import Document
from medlens.review import Workspace, agreement, in_place, records, rulings
from medlens.review.desk import Desk
from medlens.review.records import Choice, Job, Kind, State, Step
from medlens.text.labels import from_inline

EXPLAINER = medlens.Explainer()


def workspace_of(folder, *texts, share=1):
    workspace = Workspace(folder / "workspace", create=True)
    workspace.add(Document(text) if isinstance(text, str) else text for text in texts)
    workspace.share(share)
    return workspace


def link_for(workspace, name):
    with workspace.reading() as db:
        is_known = records.find_reviewer(db, name) is not None
    return workspace.invite(name, replace=is_known)


def desk_of(workspace, name, job=Job.EXPLAIN):
    return Desk(workspace, workspace.reviewer(link_for(workspace, name)), job)


def step(desk, number):
    """From the version that is stored now."""
    return Step(desk.open(number)[1].version, uuid4().hex)


def mark(desk, number, state):
    return desk.mark(number, step(desk, number), state)


def shown(workspace, text, word, **options):
    """The first wording that a patient is shown."""
    explainer = medlens.Explainer(in_place(workspace.folder)[1])
    term = explainer.look_up(text, text.index(word), **options)
    return term.suggestions[0].text if term and term.suggestions else None


def rows_of(workspace):
    with workspace.reading() as db:
        return rulings.wording_rows(db)


def highlight(workspace, name, number, inline):
    """Label a document as in the inline form, and finish it."""
    desk = desk_of(workspace, name, Job.HIGHLIGHT)
    desk.take(number)
    desk.change_spans(
        number, step(desk, number), desk.open(number)[1].spans, from_inline(inline).spans
    )
    mark(desk, number, State.FINISHED)


def answer(workspace, name, number, answers, finish=True, explainer=EXPLAINER):
    """For each word: a candidate's rank, a wording to type (with its sense), or a Kind."""
    desk = desk_of(workspace, name)
    desk.take(number)
    for word, given in answers.items():
        document, _ = desk.open(number)
        place = desk.place(number, document.text.index(word), explainer)
        if isinstance(given, int):
            choice = Choice(Kind.CANDIDATE, place.candidates[given].text)
        elif isinstance(given, Kind):
            choice = Choice(given)
        else:
            choice = Choice(Kind.OTHER, *([given] if isinstance(given, str) else given))
        desk.choose(number, step(desk, number), place, choice)
    if finish:
        mark(desk, number, State.FINISHED)


def settle(workspace, text):
    """Settle each disagreement that has this option."""
    report = agreement.report(workspace)
    found = [
        rulings.settle(workspace, [rulings.Decision(each["name"], number)])
        for job in report.values()
        for each in job["disagreements"] + job.get("inherited", [])
        for number, option in enumerate(each["options"], 1)
        if option["text"] == text
    ]
    assert found


class Client:
    def __init__(self, server, secret):
        self._url, self._secret = f"{server.url}/review/api/", secret

    def change(self, path, body):
        """Send a change that is made on the version stored now."""
        job, document, *_ = path.split("/")
        version = self(f"{job}/{document}/answers")[1].get("version", "")
        return self(path, body | {"on": version, "makes": uuid4().hex})

    def __call__(self, path, body=None):
        """The status, and the reply."""
        headers = {"Content-Type": "application/json"}
        if self._secret:
            headers["Authorization"] = f"Bearer {self._secret}"
        content = None if body is None else json.dumps(body).encode()
        try:
            reply = urllib.request.urlopen(
                urllib.request.Request(self._url + path, content, headers)
            )
        except urllib.error.HTTPError as refusal:
            reply = refusal
        with reply:
            return reply.status, json.load(reply)
