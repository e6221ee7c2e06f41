"""The highlighting paper's tables and figures, on the public data."""

import json
import sys
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from lay_words import markdown

from medlens import Highlighter
from medlens.documents.labels import read_labels, read_texts
from medlens.evaluation import charts, report
from medlens.evaluation.highlights import Comparison
from medlens.text.labels import Labelled
from medlens.training.classifier import train_lime
from medlens.training.curve import learning_curve
from medlens.training.lstm import NGRAM, UNIGRAM, Lstm, terms_only, vectors_for
from medlens.training.storage import load_tagger
from medlens.training.terms import medical_terms
from medlens.training.tfidf import train_tfidf
from medlens.training.vectors import Vectors

sys.path.append(str(Path(__file__).parents[1] / "highlighter"))
import labelled

UNLABELLED = (
    *("meqsum", "osce", "primock57", "mts-dialog"),
    *("mtsamples", "aci-notes", "medlineplus", "medquad"),
)
# The commonest specialties that are a field of medicine, for the paper's six issue categories.
SPECIALTIES = {
    "Cardiovascular / Pulmonary": "Heart, lungs",
    "Orthopedic": "Orthopedics",
    "Gastroenterology": "Digestion",
    "Neurology": "Neurology",
    "Obstetrics / Gynecology": "Gynecology",
    "Urology": "Urology",
}
LIMES = ("lime-svm", "lime-lr")
CURVE_STEP = 20
MEASURES = ("precision", "recall", "roc_auc", "pr_auc")
# The paper's Tables 1 and 2, in the order of MEASURES.
PAPER = {
    "chat": {
        "tfidf": (0.30, 0.84, 0.79, 0.40),
        "lime-svm": (0.29, 0.53, 0.67, 0.29),
        "lime-lr": (0.31, 0.61, 0.70, 0.36),
        UNIGRAM: (0.72, 0.82, 0.96, 0.86),
        NGRAM: (0.81, 0.84, 0.98, 0.92),
    },
    "mtsamples": {
        "tfidf": (0.80, 0.05, 0.52, 0.33),
        "lime-svm": (0.61, 0.51, 0.69, 0.53),
        "lime-lr": (0.59, 0.58, 0.72, 0.58),
        UNIGRAM: (0.87, 0.70, 0.95, 0.91),
        NGRAM: (0.87, 0.81, 0.96, 0.92),
    },
}


class Experiment:
    """Each stage is kept in `cache`, and is not run again."""

    def __init__(self, corpora: Path, gold: Path, cache: Path) -> None:
        self.corpora, self.cache = corpora, cache
        self.gold = {name: read_labels(gold / f"highlight-{name}.jsonl") for name in PAPER}
        self.training, self.validation = labelled.split(corpora, labelled.Gold(gold))

    @cached_property
    def terms(self) -> list[Labelled]:
        return medical_terms(books=(it.text for it in read_texts(self.corpora / "books.jsonl")))

    def vectors(self) -> Vectors:
        if not (path := self.cache / "vectors.npz").exists():
            texts = [it for name in UNLABELLED for it in read_texts(self.corpora / f"{name}.jsonl")]
            np.savez(draft := self.cache / "draft.npz", *vectors_for(self.terms, texts))
            draft.rename(path)
        with np.load(path) as arrays:
            words, table = arrays.values()
        return Vectors(words.tolist(), table)

    def start(self, method: str) -> Lstm:
        if not (folder := self.cache / f"{method}-terms").exists():
            terms_only(self.terms, self.vectors(), method).save(folder)
        return Lstm(method, load_tagger(folder))

    def model(self, method: str) -> Highlighter:
        folder = self.cache / method
        if method in LIMES:
            self.classified(method)
        elif method == "tfidf" and not folder.exists():
            train_tfidf(self.training, folder)
        elif not folder.exists():
            self.start(method).fine_tuned(self.training).save(folder)
        return Highlighter.load(folder)

    def classified(self, method: str) -> dict[str, float]:
        def train() -> dict[str, float]:
            notes = [
                Labelled(row["text"], category=SPECIALTIES[fields.pop()])
                for row in labelled.corpus(self.corpora, "mtsamples").values()
                if len(fields := SPECIALTIES.keys() & row["specialties"]) == 1
            ]
            return train_lime(notes, self.cache / method, method).f1

        return self._kept(f"{method}-f1", train)

    def curve(self, method: str) -> dict[int, float]:
        def measure() -> dict[int, float]:
            texts = list(labelled.stand_off(self.corpora, labelled.LABELS / "conversations.jsonl"))
            return learning_curve(self.start(method), texts, self.gold["chat"], CURVE_STEP)

        return {int(size): area for size, area in self._kept(f"{method}-curve", measure).items()}

    def _kept(self, name: str, compute: Callable[[], Any]) -> Any:
        if not (path := self.cache / f"{name}.json").exists():
            path.write_text(json.dumps(compute()))
        return json.loads(path.read_bytes())


def results(experiment: Experiment) -> tuple[dict[str, str], dict[str, str]]:
    """Markdown tables and SVG figures, by name."""
    models = {method: experiment.model(method) for method in PAPER["chat"]}
    models["shipped"] = Highlighter.load()
    tables, figures = {}, {}
    for name, gold in experiment.gold.items():
        compared = {method: Comparison(gold, model) for method, model in models.items()}
        rows = [row(it, models[it].threshold, compared[it], PAPER[name].get(it)) for it in models]
        head = (
            "Method",
            "Threshold",
            "Precision",
            "Recall",
            "ROC-AUC",
            "PR-AUC",
            "Its 95% interval",
        )
        tables[name] = markdown(head, rows)
        best = {method: compared[method] for method in (NGRAM, "shipped")}
        figures[f"roc-{name}"] = report.roc_chart(best, f"ROC: {name}")
        figures[f"pr-{name}"] = report.precision_chart(best, f"Precision and recall: {name}")

    f1 = {method: experiment.classified(method) for method in LIMES}
    figures["categories"] = charts.bars("The classifiers that LIME explains", "category", "F1", f1)
    curves = {method: experiment.curve(method) for method in (NGRAM, UNIGRAM)}
    shipped = Comparison(experiment.gold["chat"], models["shipped"]).figures(0)["pr_auc"]
    sizes = [0, 20, 40, 100, 200, max(curves[NGRAM])]
    rows = [(method, *(f"{curve[size]:.3f}" for size in sizes)) for method, curve in curves.items()]
    tables["curve"] = markdown(("PR-AUC with conversations", *sizes), rows)
    level = {"shipped, with all its data": {0: shipped, sizes[-1]: shipped}}
    figures["curve"] = report.learning_chart(curves | level)
    written = [text for text in experiment.validation if text.category and not text.conversation]
    figures["texts"] = picture(Comparison(written[::12][:8], models[NGRAM]))
    return tables, figures


def row(
    method: str, threshold: float, comparison: Comparison, paper: tuple[float, ...] | None
) -> tuple[object, ...]:
    figures = comparison.figures()
    cells = [f"{figures[name]:.3f}" for name in MEASURES]
    if paper:
        cells = [f"{ours} ({theirs:.2f})" for ours, theirs in zip(cells, paper, strict=True)]
    interval = "{:.3f} to {:.3f}".format(*figures["intervals"]["pr_auc"])
    return (f"`{method}`" if paper else "Shipped model", threshold, *cells, interval)


def picture(comparison: Comparison) -> str:
    """The report's marked texts, as an image."""
    lines = sum(len(text.text) // 100 + 1.6 for text in comparison.texts)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{22 * lines + 60:.0f}">'
        f'<style>{report.STYLE}</style><rect width="100%" height="100%" fill="#fff"/>'
        '<foreignObject width="100%" height="100%"><div xmlns="http://www.w3.org/1999/xhtml"'
        ' style="font: 14px/22px sans-serif; color: #111; padding: 0 1em">'
        f"{report.LEGEND}{''.join(report.marked_texts(comparison))}</div></foreignObject></svg>"
    )
