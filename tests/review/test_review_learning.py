import json
from dataclasses import replace

import pytest
from review_parts import EXPLAINER, answer, desk_of, highlight, mark, settle, shown, workspace_of

import medlens
from medlens import Document, Entry, Explainer, MedlensError
from medlens.cli import main
from medlens.papers.lay_words.candidates import Suggester
from medlens.review import in_place, records
from medlens.review.learning import is_held_out, learn
from medlens.review.places import place_at
from medlens.review.queue import Lesson, Queue, in_order
from medlens.review.records import Job, State
from medlens.text.labels import from_inline
from medlens.training import finetune

SCLEROSIS = "Relapsing remitting MS with demyelinating lesions on MRI, sees neurology."
STENOSIS = "Echo shows rheumatic valve disease with moderate MS and mitral regurgitation."


def offered(text, word):
    return [each.text for each in place_at(text, text.index(word), EXPLAINER).candidates]


@pytest.mark.parametrize("wording", ["-", " ", "a; b", "a\u202eb", "long " * 50])
def test_what_is_typed_must_be_one_wording(tmp_path, wording):
    with pytest.raises(MedlensError, match="wording"):
        answer(workspace_of(tmp_path, "Has zorbitis."), "A", 1, {"zorbitis": wording})


def test_a_wording_for_an_abbreviation_stays_tied_to_its_sense(tmp_path):
    workspace = workspace_of(tmp_path, STENOSIS, "The MS here is something else.")
    usual = shown(workspace, SCLEROSIS, "MS")
    assert usual in offered(STENOSIS, "MS")
    answer(workspace, "A", 1, {"MS": ("a tight heart valve", "mitral stenosis")})
    answer(workspace, "A", 2, {"MS": ("a master's degree", None)})
    settle(workspace, "a tight heart valve")
    learn(workspace)
    assert [entry.expansion for entry in in_place(workspace.folder)[1]] == ["mitral stenosis"]
    assert shown(workspace, STENOSIS, "MS") == "a tight heart valve"
    assert shown(workspace, SCLEROSIS, "MS") == usual
    assert shown(workspace, "QRS 90 ms", "ms") != "a tight heart valve"
    with pytest.raises(MedlensError, match="not one of the term's meanings"):
        answer(workspace, "B", 1, {"MS": ("anything", "made-up sense")})


def test_a_wording_that_would_displace_another_meaning_is_withheld(tmp_path):
    workspace = workspace_of(tmp_path, "Known ZQX.")
    explainer = Explainer([Entry(("ZQX",), ("sore zorb",), "zorbitis")])
    answer(workspace, "A", 1, {"ZQX": 0}, explainer=explainer)
    settle(workspace, "sore zorb")
    other = [Entry(("ZQX",), ("one thing",), "first"), Entry(("ZQX",), ("another",), "second")]
    (withheld,) = learn(workspace, glossary=other)["glossary"]["withheld_terms"]
    assert (withheld["term"], "another meaning" in withheld["why"]) == ("ZQX", True)
    assert in_place(workspace.folder) == (None, [])


def test_a_wording_stays_in_its_language(tmp_path):
    finnish = "Potilaalla on kuumetta ja yskää, crp koholla päivystyksessä."
    workspace = workspace_of(tmp_path, finnish)
    usual = shown(workspace, "High CRP", "CRP")
    sense = place_at(finnish, finnish.index("crp"), EXPLAINER).read_as
    answer(workspace, "A", 1, {"crp": ("tulehduksen merkki", sense)})
    settle(workspace, "tulehduksen merkki")
    learn(workspace)
    assert shown(workspace, finnish, "crp") == "tulehduksen merkki"
    assert shown(workspace, "High CRP", "CRP") == usual


def test_the_glossary_and_the_ranker_are_measured_on_documents_held_out(tmp_path, capsys):
    workspace = workspace_of(tmp_path, *(f"Visit {n}: syncope." for n in range(30)))
    with workspace.reading() as db:
        held_out = [it.id for it in records.documents(db) if is_held_out(it)]
    for number in range(1, 31):
        answer(workspace, "A", number, {"syncope": 1})
    settle(workspace, offered("syncope", "syncope")[1])
    report = learn(workspace)
    for part in (report["glossary"], report["ranker"]):
        assert (part["before"], part["after"]) == ({"first": 0}, {"first": 1})
        assert (part["put_in_place"], part["held_out"]) == (True, len(held_out))

    kept = (workspace.ranker / "ranker.json").read_bytes()
    for number in set(range(1, 31)).difference(held_out):
        answer(workspace, "A", number, {"syncope": 0})
    assert main(["review", "learn", str(workspace.folder)]) == 0
    assert "Ranker: not put in place: it is worse" in capsys.readouterr().out
    assert (workspace.ranker / "ranker.json").read_bytes() == kept


def test_a_better_highlighter_is_put_in_place_and_a_worse_one_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(finetune, "FEWEST_STEPS", 1)
    parts = ["knee", "back", "neck", "hip", "ear", "foot", "arm", "eye", "leg", "hand"]
    lines = [
        f"{greeting} my [{part}|anatomy] has [pain|problem], I wrote by [portal|procedure] thanks"
        for greeting in ("Hi", "Hello", "Hey", "So")
        for part in parts
    ]
    texts = [from_inline(line).text for line in lines]
    workspace = workspace_of(tmp_path, *texts)
    assert "it needs 10 documents" in learn(workspace)["highlighter"]["why"]
    for number, line in enumerate(lines, 1):
        highlight(workspace, "A", number, line)
    report = learn(workspace)["highlighter"]
    assert report["put_in_place"]
    assert report["after"]["f1"] > report["before"]["f1"]
    model = medlens.Highlighter.load(in_place(workspace.folder)[0])
    assert "portal" in [span.text for span in model.highlight(texts[0]).spans]

    kept = (workspace.model / "network.onnx").read_bytes()
    with workspace.reading() as db:
        spoilt = [it for it in records.documents(db) if not is_held_out(it)]
    for document in spoilt:
        highlight(workspace, "A", document.id, document.text.replace("thanks", "[thanks|time]"))
    report = learn(workspace)["highlighter"]
    assert (report["put_in_place"], report["why"][:11]) == (False, "it is worse")
    assert (workspace.model / "network.onnx").read_bytes() == kept
    assert sorted(path.name for path in workspace.folder.iterdir()) == ["model", "workspace.sqlite"]
    assert json.loads((workspace.model / "model.json").read_bytes())["method"] == "finetune"


def test_a_patients_documents_are_held_out_together(tmp_path):
    notes = [replace(Document(f"note {n}"), patient=f"patient {n % 20}") for n in range(100)]
    with workspace_of(tmp_path, *notes).reading() as db:
        sides = {(it.patient, is_held_out(it)) for it in records.documents(db)}
    assert len(sides) == 20
    assert {side for _, side in sides} == {False, True}


def test_the_queue_prefers_what_is_in_doubt_and_unlike_what_is_labelled():
    doubts = [{"sure": 0.05}, {"old": 1}, {"new": 1}, {"new": 1}, {"rare": 1}]
    pool = {number: Lesson(each, 5) for number, each in enumerate(doubts)}
    assert list(in_order(pool, {"old": 5})) == [2, 4, 3, 1, 0]


def test_terms_that_are_frequent_and_unexplained_come_first(tmp_path):
    texts = ["All is well here", "Has some dyspnea", "Has some blarfosis"]
    texts += [f"Has {some} zorbitis" for some in ("some", "more", "less")]
    desk, queue = desk_of(workspace_of(tmp_path, *texts), "A"), Queue(EXPLAINER, None)
    first = queue.next(desk)
    assert first >= 4
    answer(desk.workspace, "A", first, {"zorbitis": "a sore zorb"})
    rest = [mark(desk, it, State.SKIPPED).document for it in iter(lambda: queue.next(desk), None)]
    assert (rest[0], rest[-1], len(rest)) == (3, 1, 5)


def test_highlights_come_in_a_random_order_that_needs_no_model(tmp_path):
    workspace = workspace_of(tmp_path, *(f"my rash, day {n}" for n in range(10)))
    desk, queue = desk_of(workspace, "A", Job.HIGHLIGHT), Queue(None, None)
    order = [mark(desk, it, State.SKIPPED).document for it in iter(lambda: queue.next(desk), None)]
    assert order != sorted(order) == list(range(1, 11))


def test_a_reviewer_with_a_document_in_progress_is_given_no_other(tmp_path):
    desk, queue = desk_of(workspace_of(tmp_path, "one", "two"), "A"), Queue(EXPLAINER, None)
    assert queue.next(desk) == queue.next(desk)
    assert desk.overview()["waiting"] == 1


def test_the_sense_that_was_read_comes_first_whatever_the_ranker_says():
    class Contrary:
        def score(self, candidate):
            return candidate.place

    explainer = Explainer(suggester=Suggester(ranker=Contrary()))
    place = place_at(STENOSIS, STENOSIS.index("MS"), explainer)
    assert place.candidates[0].expansion == place.read_as == "mitral stenosis"


def test_a_shared_document_goes_to_everyone_and_any_other_to_one(tmp_path):
    workspace = workspace_of(tmp_path, *(f"my rash, day {n}" for n in range(10)), share=0.3)
    queue = Queue(EXPLAINER, medlens.Highlighter.load())
    desks = {desk_of(workspace, name, Job.HIGHLIGHT): set() for name in "ABC"}
    for _ in range(10):
        for desk, taken in desks.items():
            if number := queue.next(desk, assisted=desk.reviewer.name == "A"):
                taken.add(number)
                assert bool(mark(desk, number, State.FINISHED).spans) == (desk.reviewer.name == "A")
    shared = {row["document"] for row in workspace.listing() if row["shared"]}
    assert set.intersection(*desks.values()) == shared
    assert sum(map(len, desks.values())) == 10 + 2 * len(shared)
