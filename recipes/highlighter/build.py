"""Fine-tune the shipped highlighter on all our labels, on one core.

python recipes/highlighter/build.py CORPORA GOLD

To teach it more, add a file to `training/written` or `recipes/labels`, or a source to
`labelled.everything`, and lower --anchor. For a few hard cases, name their file in
`layouts.EMPHASIS`. `taught` labels any text with a teacher's probabilities.
"""

import argparse
from pathlib import Path

import labelled
import layouts
import numpy as np
from typos import with_typos

from medlens.evaluation.highlights import evaluate
from medlens.highlighter import Highlighter
from medlens.highlighting import outputs
from medlens.highlighting.manifest import SHIPPED
from medlens.highlighting.network import Network
from medlens.text.labels import Labelled
from medlens.text.results import Category
from medlens.training.finetune import completed
from medlens.training.fit import Dataset, fit
from medlens.training.storage import load_tagger, save_tagger
from medlens.training.tagger import Tagger
from medlens.training.targets import Example, example_of
from medlens.training.tuning import one_thread

# A detail scores a little below a finding, so that a stricter threshold drops the details first.
DETAILS, DETAIL_DISCOUNT = (Category.TIME, Category.SEVERITY, Category.DOSE), 0.06


def examples_of(training: list[Labelled], start: Network, anchor: float) -> list[Example]:
    """Familiar labels are mixed with the starting model's answers, so that it forgets little."""
    familiar, new = discounted(layouts.familiar(training)), discounted(layouts.new(training))
    said = taught(start, [example.forms for example in familiar])
    for (_, targets), (_, answers) in zip(familiar, said, strict=True):
        targets[:] = np.where(np.isnan(targets), answers, targets + anchor * (answers - targets))
    return familiar + new


def taught(teacher: Network, texts: list[list[str]]) -> list[Example]:
    """The texts, with the teacher's probabilities as their labels."""
    blank = [Example(forms, np.full((len(forms), outputs.WIDTH), np.nan, "f")) for forms in texts]
    return completed(blank, teacher)


def discounted(texts: list[Labelled]) -> list[Example]:
    examples = list(map(example_of, texts))
    details = [outputs.CATEGORY.start + outputs.CATEGORIES.index(each) for each in DETAILS]
    for _, targets in examples:
        targets[(targets[:, details] == 1).any(axis=1), outputs.MARK] *= 1 - DETAIL_DISCOUNT
    return examples


def fine_tune(tagger: Tagger, examples: list[Example], epochs: int, rate: float) -> None:
    """The labels hold too few words to move the vectors."""
    tagger.own.requires_grad_(False)
    tagger.pieces.requires_grad_(False)
    tagger.dropout.p = 0.05
    data = Dataset(examples)
    corrupt = with_typos(data, tagger.words)
    with one_thread():
        fit(tagger, data, epochs=epochs, rate=rate, batch_tokens=3000, forget=0.04, corrupt=corrupt)


def report(name: str, folder: Path, held_out: list[Labelled]) -> None:
    print(name, evaluate(held_out, Highlighter.load(folder), resamples=0), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("gold", type=lambda folder: labelled.Gold(Path(folder)))
    parser.add_argument("--start", type=Path, default=SHIPPED, help="the model to start from")
    parser.add_argument("--out", type=Path, default=SHIPPED)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--rate", type=float, default=6e-4)
    parser.add_argument(
        "--anchor", type=float, default=0.6, help="the starting model's share in familiar labels"
    )
    given = parser.parse_args()

    training, held_out = labelled.split(given.corpora, given.gold)
    report("before", given.start, held_out)
    tagger = load_tagger(given.start)
    examples = examples_of(training, Network(given.start), given.anchor)
    fine_tune(tagger, examples, given.epochs, given.rate)
    save_tagger(tagger, given.out, method="distilled")
    report("after", given.out, held_out)


if __name__ == "__main__":
    main()
