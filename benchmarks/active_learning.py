"""Which order of labelling teaches most for the words labelled?

    python benchmarks/active_learning.py CORPORA [--seeds 8] [--finetune ORDER...]

The texts are the model-labelled ones that the shipped highlighter was not trained on. Each seed
splits them by conversation into a pool, whose labels stand in for a reviewer's, and a test set.
The pool is labelled in each order. At each budget, a logistic regression on the words, their
letters and their neighbours is trained anew: it stands in for the network, which is too slow to
train this often. The shipped highlighter's mistakes among the labelled words are counted too.
--finetune only fine-tunes the shipped highlighter, as `review learn` does, once for each order.
"""

import argparse
import random
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from medlens import Highlighter
from medlens.glance.hints import hints, softmax
from medlens.glance.network import shipped_encoder
from medlens.highlighting.vocabulary import model_form
from medlens.review.queue import Lesson, in_order
from medlens.text.labels import Labelled
from medlens.text.tokens import tokenize

sys.path.insert(0, str(Path(__file__).parents[1] / "recipes" / "highlighter"))
import labelled

BUDGETS = (500, 1000, 2000, 3000, 4000, 6000)  # words
COMPARED = 4000
POOL_SHARE = 0.7


class Text(NamedTuple):
    """From `forms` on, each has a row for each word."""

    message: Labelled
    conversation: str
    forms: list[str]
    features: sparse.csr_matrix
    marked: np.ndarray  # by the labels
    network: np.ndarray  # the highlighter's chance that it is marked
    encoder: np.ndarray  # the glance's


def read(message: Labelled) -> Text:
    words = Highlighter.load().highlight(message.text).words
    tokens, encoder = tokenize(message.text), shipped_encoder()
    logits = encoder.logits(["patient"], [tokens.texts], hints(["patient"], [tokens.texts]))
    kinds = softmax(logits[:, encoder.columns["kind"]])
    chances = dict(
        zip(tokens.starts, 1 - kinds[:, encoder.labels["kind"].index("none")], strict=False)
    )
    forms = [model_form(message.text[word.start : word.end]) for word in words]
    return Text(
        message,
        message.conversation or message.text,
        forms,
        FeatureHasher(2**16, input_type="string").transform(features(forms)),
        np.array([any(it.start <= word.start < it.end for it in message.spans) for word in words]),
        np.array([word.score for word in words]),
        np.array([chances[word.start] for word in words]),
    )


def features(forms: list[str]) -> Iterator[list[str]]:
    for before, form, after in zip(["", *forms], forms, [*forms[1:], ""], strict=False):
        letters = [f"<{form}>"[at : at + 3] for at in range(len(form))]
        yield [f"={form}", f"{before} _", f"_ {after}", *letters]


def by_mean(worth: Callable[[Text], np.ndarray]) -> Callable[[Sequence[Text]], Iterator[Text]]:
    return lambda pool: iter(sorted(pool, key=lambda text: -worth(text).mean()))


def varied(worth: Callable[[Text], np.ndarray]) -> Callable[[Sequence[Text]], Iterator[Text]]:
    def order(pool: Sequence[Text]) -> Iterator[Text]:
        lessons = {
            number: Lesson(dict(sorted(zip(text.forms, worth(text), strict=True))), len(text.forms))
            for number, text in enumerate(pool)
        }
        return (pool[number] for number in in_order(lessons, Counter()))

    return order


def doubt(text: Text) -> np.ndarray:
    return 2 * np.sqrt(text.network * (1 - text.network))


def disagreement(text: Text) -> np.ndarray:
    return abs(text.network - text.encoder)


ORDERS = {
    "random": iter,
    "doubt": by_mean(doubt),
    "disagreement": by_mean(disagreement),
    "diversity": varied(lambda text: np.ones(len(text.forms))),
    "doubt and diversity": varied(doubt),
    "disagreement and diversity": varied(disagreement),
}


def rows_of(texts: Sequence[Text]) -> tuple[sparse.csr_matrix, np.ndarray]:
    return sparse.vstack([it.features for it in texts]), np.concatenate([it.marked for it in texts])


def first_words(ordered: Iterator[Text], budget: int) -> list[Text]:
    taken, words = [], 0
    while words < budget:
        taken.append(next(ordered))
        words += len(taken[-1].forms)
    return taken


def split(texts: Sequence[Text], seed: int) -> tuple[list[Text], list[Text]]:
    """The pool, in random order, and the test set."""
    draw, conversations = random.Random(seed), sorted({text.conversation for text in texts})
    pooled = set(draw.sample(conversations, int(POOL_SHARE * len(conversations))))
    pool = [it for it in draw.sample(texts, len(texts)) if it.conversation in pooled]
    return pool, [it for it in texts if it.conversation not in pooled]


def print_finetuned(texts: Sequence[Text], names: Sequence[str]) -> None:
    from medlens.training.finetune import finetune

    pool, test = split(texts, 0)
    for name in names:
        taken = [it.message for it in first_words(ORDERS[name](pool), COMPARED)]
        with TemporaryDirectory() as folder:
            _, *figures = finetune(taken, Path(folder, "new"), held_out=[it.message for it in test])
        print(
            "{}: PR-AUC {:.3f} before, {:.3f} after".format(name, *(it["pr_auc"] for it in figures))
        )


def curve(ordered: Iterator[Text], test: tuple[sparse.csr_matrix, np.ndarray]) -> list[float]:
    """The PR-AUC at each budget, and last the shipped model's mistakes in the compared one."""
    taken = first_words(ordered, BUDGETS[-1])
    (inputs, marked), figures = rows_of(taken), []
    for budget in BUDGETS:
        model = LogisticRegression(solver="liblinear", dual=True, random_state=0)
        model.fit(inputs[:budget], marked[:budget])
        figures.append(average_precision_score(test[1], model.decision_function(test[0])))
    shipped = np.concatenate([it.network for it in taken]) >= Highlighter.load().threshold
    return [*figures, (shipped != marked)[:COMPARED].sum()]


def print_curves(texts: Sequence[Text], seeds: int) -> None:
    runs: dict[str, list[list[float]]] = {name: [] for name in ORDERS}
    for seed in range(seeds):
        pool, test = split(texts, seed)
        for name, order in ORDERS.items():
            runs[name].append(curve(order(pool), rows_of(test)))

    target = np.mean(runs["random"], axis=0)[BUDGETS.index(COMPARED)]
    print("| Order |", *(f"{it:,} |" for it in BUDGETS), "Words saved | Mistakes met |")
    for name, each in runs.items():
        *areas, mistakes = np.mean(each, axis=0)
        saved = f"{1 - np.interp(target, areas, BUDGETS) / COMPARED:.0%}"
        shown = saved if target <= areas[-1] else "never catches up"
        print(f"| {name} |", *(f"{it:.3f} |" for it in areas), f"{shown} | {mistakes:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--finetune", nargs="+", choices=ORDERS, default=[], metavar="ORDER")
    given = parser.parse_args()

    held_out = filter(labelled.is_held_out, labelled.everything(given.corpora))
    texts = [read(each) for each in held_out if any(map(str.isalnum, each.text))]
    print(f"{len(texts):,} texts, {sum(len(it.forms) for it in texts):,} words")
    if given.finetune:
        print_finetuned(texts, given.finetune)
    else:
        print_curves(texts, given.seeds)


if __name__ == "__main__":
    main()
