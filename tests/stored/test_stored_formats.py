"""What users stored with release 0.1.0 opens whole, and answers as it did then."""

import json
import pickle
import shutil
from pathlib import Path

import pytest
import stored_answers as ask

import medlens
from medlens.training.storage import load_tagger, save_tagger

VERSION_1 = Path(__file__).parent / "version-1"
ANSWERS = json.loads((VERSION_1 / "answers.json").read_text())


@pytest.mark.parametrize("model", ["network", "tfidf", "lime-lr"])
def test_a_model_scores_words_as_it_did(model):
    assert ask.word_scores(VERSION_1 / model) == pytest.approx(ANSWERS[model], abs=0.01)


def test_a_network_gives_the_same_spans():
    assert ask.spans(VERSION_1 / "network") == ANSWERS["spans"]


def test_a_space_and_a_ranker_give_the_same_candidates():
    space = VERSION_1 / "space"
    assert ask.candidates(space) == pytest.approx(ANSWERS["space"], abs=0.02)
    assert ask.candidates(space, VERSION_1 / "ranker") == pytest.approx(ANSWERS["ranker"], abs=0.02)


def test_a_workspace_keeps_its_answers_and_rulings(tmp_path):
    folder = shutil.copytree(VERSION_1 / "workspace", tmp_path / "workspace")
    assert ask.reviews(folder, tmp_path) == ANSWERS["workspace"]


@pytest.mark.parametrize("name", ["glossary.xlsx", "glossary.csv"])
def test_a_glossary_keeps_its_entries(name):
    assert ask.entries(medlens.read_glossary(VERSION_1 / name)) == ANSWERS[name]


def relabelled(tmp_path, change):
    """The stored network in today's format, with its list of categories changed."""
    folder = tmp_path / "model"
    save_tagger(load_tagger(VERSION_1 / "network"), folder, "finetune")
    assert ask.spans(folder) == ANSWERS["spans"]
    manifest = json.loads((folder / "model.json").read_text())
    assert manifest["language"] == "en"
    manifest["heads"]["category"] = [change.get(it, it) for it in manifest["heads"]["category"]]
    (folder / "model.json").write_text(json.dumps(manifest))
    return folder


def test_a_column_means_what_the_folder_says_when_run_and_when_trained_further(tmp_path):
    swap = {"time": "dose", "dose": "time"}
    folder = relabelled(tmp_path, swap)
    expected = [[text, swap.get(kind, kind), *rest] for text, kind, *rest in ANSWERS["spans"]]
    assert ask.spans(folder) == expected != ANSWERS["spans"]
    save_tagger(load_tagger(folder), tmp_path / "again", "finetune")
    assert ask.spans(tmp_path / "again") == expected


def test_a_label_that_medlens_lacks_is_refused(tmp_path):
    with pytest.raises(medlens.MedlensError, match="category:colour"):
        medlens.Highlighter.load(relabelled(tmp_path, {"time": "colour"}))


@pytest.mark.parametrize("model", ["network", "tfidf", "lime-lr"])
def test_a_pickled_model_needs_no_folder_and_holds_no_patient_s_word(model, tmp_path):
    folder = shutil.copytree(VERSION_1 / model, tmp_path / model)
    highlighter, text = medlens.Highlighter.load(folder), f"{ask.MESSAGE}, Quillfeather"
    before = highlighter.highlight(text)
    pickled = pickle.dumps(highlighter)
    shutil.rmtree(folder)
    assert pickle.loads(pickled).highlight(text) == before
    assert b"Quillfeather" not in pickled
