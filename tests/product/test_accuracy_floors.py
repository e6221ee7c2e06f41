"""Each shipped model, on model-labelled lines that its recipe never trains on."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import pytest

import medlens
from medlens.evaluation.highlights import evaluate
from medlens.explaining.glossary import lines_of
from medlens.explaining.language import languages
from medlens.training.messages import is_held_out, written_messages


def test_the_glance():
    recipe = Path(__file__).parents[2] / "recipes" / "glance" / "measure.py"
    done = subprocess.run([sys.executable, recipe], capture_output=True, text=True, check=True)
    figures = json.loads(done.stdout)
    chats, alerts = figures["chats"], figures["alerts"]
    assert chats["facts"] > 1000
    assert chats["right"] >= 0.82 and chats["misleading"] <= 0.08 and chats["grave"] <= 0.04
    assert alerts["alerted"] >= 0.88 and alerts["false_alerts"] <= 0.16


def test_the_highlighter():
    held_out = list(filter(is_held_out, written_messages()))
    figures = evaluate(held_out, medlens.Highlighter.load(), resamples=0)
    floors = {"pr_auc": 0.96, "f1": 0.9, "category": 0.9, "present": 0.975, "absent": 0.84}
    assert len(held_out) > 700
    assert {name: figures[name] for name in floors if figures[name] < floors[name]} == {}


@pytest.mark.parametrize(
    ("language", "least_right", "most_wrong"), [("en", 0.8, 0.02), ("fi", 0.75, 0.05)]
)
def test_the_sense_models(language, least_right, most_wrong):
    wordings = defaultdict(set)
    for line in lines_of(languages()[language].folder / "senses.txt"):
        wordings[line.entry().expansion].update(line.entry().wordings)
    path = Path(__file__).with_name(f"held-out-senses-{language}.txt")
    lines, right, wrong = path.read_text("utf-8").splitlines(), 0, 0
    for sense, sentence in (line.split(" | ", 1) for line in lines):
        text = sentence.replace("[", "", 1).replace("]", "", 1)
        term = medlens.look_up(text, sentence.index("["), language=language)
        # A longer phrase of the glossary is no choice between senses.
        if term and term.suggestions and f"[{term.text}]" in sentence:
            is_right = term.suggestions[0].text in wordings[sense]
            right, wrong = right + is_right, wrong + (not is_right)
        elif not term and not wordings[sense]:  # an everyday sense is left alone
            right += 1
    assert right / len(lines) >= least_right
    assert wrong / len(lines) <= most_wrong
