import json

import pytest
from review_parts import answer, desk_of, mark, rows_of, settle, shown, workspace_of

from medlens import MedlensError
from medlens.cli import main
from medlens.review import in_place, rulings
from medlens.review.learning import learn
from medlens.review.records import Conflict, Kind, State
from medlens.review.rulings import ORIGINAL, Decision

UNDECIDED = "The MS here."


@pytest.mark.parametrize("given", [1, "a blackout"])
def test_no_wording_reaches_patients_without_a_lead_however_many_chose_it(tmp_path, given):
    workspace = workspace_of(tmp_path, "Had syncope.")
    answer(workspace, "A", 1, {"syncope": given}, finish=False)
    assert (learn(workspace)["unfinished"], rows_of(workspace)) == (1, [])
    for name in "AB":
        answer(workspace, name, 1, {"syncope": given})
    answer(workspace, "C", 1, {"syncope": Kind.UNKNOWN})
    assert learn(workspace)["glossary"]["unapproved"] == 1
    assert in_place(workspace.folder) == (None, [])
    settle(workspace, wording := rows_of(workspace)[0]["obvious"])
    learn(workspace)
    assert shown(workspace, "Old Syncope", "Syncope") == wording


def test_a_withdrawn_wording_stays_so_when_another_reviewer_finishes(tmp_path):
    workspace = workspace_of(tmp_path, "Had syncope.")
    answer(workspace, "A", 1, {"syncope": "passing out"})
    answer(workspace, "B", 1, {"syncope": "passing out"}, finish=False)
    settle(workspace, "passing out")
    learn(workspace)
    settle(workspace, ORIGINAL)
    assert in_place(workspace.folder)[1] == []
    answer(workspace, "B", 1, {})
    learn(workspace)
    assert in_place(workspace.folder)[1] == []
    (row,) = rows_of(workspace)
    assert (row["approved"], row["challenged"]) == (None, True)


def test_an_approval_stands_whatever_reviewers_do_and_passes_to_no_other_wording(tmp_path):
    workspace = workspace_of(tmp_path, "Has zorbitis.")
    answer(workspace, "A", 1, {"zorbitis": " a sore  zorb"})
    settle(workspace, "a sore zorb")
    answer(workspace, "A", 1, {"zorbitis": "nothing serious"})
    learn(workspace)
    assert shown(workspace, "zorbitis", "zorbitis") == "a sore zorb"
    assert rows_of(workspace)[0]["challenged"]
    settle(workspace, "a sore zorb")
    workspace.revoke("A", discard=True)
    (row,) = rows_of(workspace)
    assert (row["live"], row["challenged"], row["context"]) == (True, False, None)
    assert main(["review", "agreement", str(workspace.folder)]) == 0
    workspace.delete([1])
    assert rows_of(workspace) == in_place(workspace.folder)[1] == []


def test_reviewers_who_take_one_word_in_different_senses_disagree(tmp_path):
    workspace = workspace_of(tmp_path, UNDECIDED, "Another MS there.")
    answer(workspace, "A", 1, {"MS": ("a tight valve", "mitral stenosis")})
    answer(workspace, "B", 2, {"MS": ("a nerve disease", "multiple sclerosis")})
    assert [row["standing"] for row in rows_of(workspace)] == ["unapproved"] * 2
    answer(workspace, "B", 1, {"MS": ("a nerve disease", "multiple sclerosis")})
    assert [(row["standing"], row["rivals"]) for row in rows_of(workspace)] == [
        ("disputed", [{"reviewer": "B", "sense": "multiple sclerosis"}]),
        ("disputed", [{"reviewer": "A", "sense": "mitral stenosis"}]),
    ]


def test_the_original_word_disputes_a_wording_where_the_sense_is_undecided(tmp_path):
    workspace = workspace_of(tmp_path, UNDECIDED)
    answer(workspace, "A", 1, {"MS": 0})
    answer(workspace, "B", 1, {"MS": Kind.ORIGINAL})
    (row,) = rows_of(workspace)
    assert (row["standing"], row["options"][-1]["reviewers"]) == ("disputed", ["B"])


def test_a_note_is_not_finished_while_a_wording_lacks_its_sense(tmp_path):
    workspace = workspace_of(tmp_path, UNDECIDED)
    answer(workspace, "A", 1, {"MS": ("a tight valve", "")}, finish=False)
    with pytest.raises(MedlensError, match="needs its meaning"):
        mark(desk_of(workspace, "A"), 1, State.FINISHED)


def test_an_approved_wording_appears_or_learn_says_why_not(tmp_path, capsys):
    workspace = workspace_of(tmp_path, "Started 5-FU on day 12, then q6h.")
    given = {"5-FU": "a cancer drug", "12": "a dozen", "q6h": "four times a day"}
    answer(workspace, "A", 1, given)
    for wording in given.values():
        settle(workspace, wording)
    assert main(["review", "learn", str(workspace.folder)]) == 0
    assert shown(workspace, "Tolerating 5-FU well", "5-FU") == "a cancer drug"
    said = capsys.readouterr().out
    assert "“12” as “a dozen”, since a number" in said
    for row in rows_of(workspace):
        is_shown = shown(workspace, row["term"], row["term"]) == row["approved"]
        assert is_shown == row["live"] != (f"“{row['term']}” as" in said)


def test_wordings_are_approved_and_withdrawn_together_or_not_at_all(tmp_path, capsys):
    def review(verb, *arguments):
        return main(["review", verb, str(workspace.folder), *arguments]), capsys.readouterr().out

    workspace = workspace_of(tmp_path, "Had dyspnea, edema and syncope.")
    answer(workspace, "A", 1, {"dyspnea": 0, "edema": 0, "syncope": 0})
    answer(workspace, "B", 1, {"syncope": 1})
    listed = review("wordings", "--format", "json")[1].splitlines()
    names = [json.loads(line)["name"] for line in listed]
    assert review("approve", *names)[0] == 2  # syncope is disputed
    assert not any(row["approved"] for row in rows_of(workspace))
    assert review("approve", *names[:2])[0] == 0
    learn(workspace)
    assert review("wordings")[1].count("settled, live,") == 2
    assert review("withdraw", *names)[0] == 0
    assert in_place(workspace.folder)[1] == []


def test_a_leads_stale_window_does_not_overrule_unseen(tmp_path):
    workspace = workspace_of(tmp_path, "Had syncope.")
    answer(workspace, "A", 1, {"syncope": 0})
    name = rows_of(workspace)[0]["name"]
    for _ in ("sent", "sent again"):
        rulings.settle(workspace, [Decision(name, 2, was=0)])
    with pytest.raises(Conflict, match="another window"):
        rulings.settle(workspace, [Decision(name, 1, was=0)])
