"""How version-1/ was made. It runs only in a checkout of commit 29f6fd7, from its root:

PYTHONPATH=src:tests/review python THIS_FILE OUT
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import stored_answers as ask
import torch
from review_parts import answer, highlight, settle, workspace_of

import medlens
from medlens.cli import main
from medlens.review import export
from medlens.review.learning import learn
from medlens.training.conversations import common_forms
from medlens.training.fit import Dataset, fit
from medlens.training.messages import written_messages
from medlens.training.ranker import train_ranker
from medlens.training.storage import save_tagger
from medlens.training.tagger import Shape, Tagger
from medlens.training.targets import example_of

out, examples = Path(sys.argv[1]), Path("docs/examples")
out.mkdir()

torch.manual_seed(0)
messages = [each for each in written_messages() if len(each.text) < 90]
shape = Shape(dimensions=14, cells=(14,), pieces=256, hidden=16, dropout=0)
tagger = Tagger(sorted(common_forms(messages[::4])), shape)
fit(tagger, Dataset(list(map(example_of, messages))), epochs=8, rate=2e-2)
save_tagger(tagger, out / "network", "finetune")

for method in ("tfidf", "lime-lr"):
    train = ["train", "highlighter", f"{examples}/training-chats.txt", "--method", method]
    main([*train, "--out", f"{out}/{method}"])
corpora = ["--clinical", f"{examples}/spaces-notes.jsonl"]
corpora += ["--general", f"{examples}/spaces-everyday.jsonl"]
main(["train", "space", *corpora, "--min-count=5", "--dimensions=8", f"--out={out}/space"])
shown = medlens.Explainer.load(out / "space").candidates(ask.NOTE, 15).candidates
train_ranker([(shown, shown[1].text)] * 10).save(out / "ranker")

workspace = workspace_of(out, "no fever, a sore knee", "Syncope and zorbitis.")
highlight(workspace, "A", 1, "no [fever|problem|absent], a [sore knee|problem]")
highlight(workspace, "B", 1, "no [fever|problem|absent], a [sore|problem] [knee|anatomy]")
answer(workspace, "A", 2, {"Syncope": 0, "zorbitis": "a sore zorb"})
answer(workspace, "B", 2, {"Syncope": 0, "zorbitis": "a red zorb"})
settle(workspace, "[sore knee|problem]")
settle(workspace, "a sore zorb")
learn(workspace)
export.glossary(workspace, out / "glossary.xlsx", "en")
shutil.copy(examples / "files-glossary.csv", out / "glossary.csv")

with tempfile.TemporaryDirectory() as scratch:
    answers = {name: ask.word_scores(out / name) for name in ("network", "tfidf", "lime-lr")} | {
        "spans": ask.spans(out / "network"),
        "space": ask.candidates(out / "space"),
        "ranker": ask.candidates(out / "space", out / "ranker"),
        "workspace": ask.reviews(out / "workspace", Path(scratch)),
    }
for name in ("glossary.xlsx", "glossary.csv"):
    answers[name] = ask.entries(medlens.read_glossary(out / name))
(out / "answers.json").write_text(json.dumps(answers, indent=1) + "\n")
