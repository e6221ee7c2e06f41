"""List the glossary's words that readers would find easier than their level says.

python recipes/check_levels.py CORPORA

Difficulty is a linear regression on word frequencies and length, fitted to CompLex's ratings. It
knows nothing of senses, so the list is for reading: "mass" is common, and still needs explaining.
"""

import csv
import json
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from medlens.explaining.glossary import lines_of, tables_of
from medlens.explaining.language import languages

CORPORA = ("books", "questions", "primock57", "medlineplus", "mtsamples")
EASY = 0.33  # CompLex's "easy" is 0.25, and its "neutral" 0.5
FOLDS = 5


def word_counts(path: Path) -> Counter[str]:
    rows = map(json.loads, path.read_bytes().splitlines())
    text = " ".join(each["text"] for row in rows for each in row.get("messages", [row]))
    return Counter(re.findall("[a-z]+", text.lower()))


def main(corpora: Path) -> None:
    english = languages()["en"]
    counts = [word_counts(corpora / f"{name}.jsonl") for name in CORPORA]

    def features(word: str) -> list[float]:
        frequencies = np.log1p([each[word] + each[word + "s"] for each in counts])
        return [1, len(word), word in english.everyday, *frequencies]

    with (corpora / "complex-biomed.tsv").open(encoding="utf-8") as file:
        rated = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    words = [row["token"].lower() for row in rated]
    inputs = np.array(list(map(features, words)))
    ratings = np.array([float(row["complexity"]) for row in rated])
    folds = np.unique(words, return_inverse=True)[1] % FOLDS
    held_out = np.zeros(len(rated))
    for fold in range(FOLDS):
        weights = np.linalg.lstsq(inputs[folds != fold], ratings[folds != fold])[0]
        held_out[folds == fold] = inputs[folds == fold] @ weights
    print(f"Pearson's r on held-out words: {np.corrcoef(held_out, ratings)[0, 1]:.2f}")

    weights = np.linalg.lstsq(inputs, ratings)[0]
    lines = (line for path in tables_of(english) for line in lines_of(path))
    entries = (line.entry() for line in lines if "definition" in line.header)
    firsts = [entry.terms[0] for entry in entries if entry.level > 1 and not entry.expansion]
    difficulty = {word: features(word) @ weights for word in firsts if word.isalpha()}
    for word in sorted(difficulty, key=difficulty.__getitem__):
        if difficulty[word] < EASY and word.islower():
            print(f"{word} {difficulty[word]:.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
