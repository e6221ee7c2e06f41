"""What each stored thing says. The same code asks the release that wrote it, and today's."""

import json

import medlens
from medlens.review import Workspace, agreement, export, in_place

MESSAGE = "no fever but an itchy rash on my left arm for 3 days, took tylenol"
NOTE = "Admitted with edema and pyrexia."


def word_scores(folder):
    return [word.score for word in medlens.Highlighter.load(folder).highlight(MESSAGE).words]


def spans(folder):
    found = medlens.Highlighter.load(folder).highlight(MESSAGE).spans
    return [[each.text, each.category, each.status, each.cue and each.cue.text] for each in found]


def candidates(space, ranker=None):
    """In a language with no glossary, so that the space alone decides."""
    explainer = medlens.Explainer.load(space, ranker=ranker)
    shortlist = explainer.candidates(NOTE, NOTE.index("edema"), language="sv")
    return {each.text: each.score for each in shortlist.candidates}


def entries(glossary):
    return [[list(each.terms), list(each.wordings), *each[2:6]] for each in glossary]


def reviews(folder, scratch):
    workspace = Workspace(folder)
    export.notes(workspace, scratch / "notes.jsonl")
    export.highlights(workspace, scratch / "agreed.txt", "inline")
    export.highlights(workspace, scratch / "second.txt", "inline", reviewer="B")
    notes = map(json.loads, (scratch / "notes.jsonl").read_text().splitlines())
    report = agreement.report(workspace)
    return {
        "notes": [[each["reviewer"], each["reviewed"]] for each in notes],
        "agreed": (scratch / "agreed.txt").read_text(),
        "second": (scratch / "second.txt").read_text(),
        "disagreements": [len(job["disagreements"]) for job in report.values()],
        "in place": entries(in_place(folder)[1]),
    }
