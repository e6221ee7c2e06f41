"""The classifiers of a conversation's issue category, which LIME then explains."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.svm import LinearSVC

from medlens.errors import MedlensError
from medlens.highlighting.manifest import new_manifest
from medlens.papers.highlighting.ngrams import Array, Ngrams
from medlens.text.folders import StrPath, writing_folder
from medlens.text.labels import Labelled
from medlens.training.conversations import Conversation, conversations_of, hold_out, messages_of
from medlens.training.space_corpus import FEWEST_DOCUMENTS
from medlens.training.tfidf import count_ngrams, numbered

THRESHOLD = 0.005
_FOLDS = 3


class Classified(NamedTuple):
    f1: dict[str, float]  # for each category, on a fifth of its conversations
    left_out: list[str]  # categories with too few conversations


def train_lime(
    texts: Sequence[Labelled], out: StrPath, method: str = "lime-lr", seed: int = 0
) -> Classified:
    """Measures on a part held out, and then writes a classifier that has learned from all."""
    groups = {
        name: conversations_of(text for text in texts if text.category == name)
        for name in {text.category for text in texts if text.category}
    }
    names = sorted(name for name, group in groups.items() if len(group) >= FEWEST_DOCUMENTS)
    if len(names) < 2:
        raise MedlensError(
            f"too little data: {method} needs two categories of {FEWEST_DOCUMENTS} conversations"
        )
    training: list[Conversation] = []
    held_out: list[Conversation] = []
    for kept, held in (hold_out(groups[name], seed) for name in names):
        training += kept
        held_out += held

    def classes(conversations: list[Conversation]) -> list[int]:
        return [names.index(str(conversation[0].category)) for conversation in conversations]

    ngrams = count_ngrams(messages_of(training))
    coefficients, intercepts = _fit(_features(training, ngrams), classes(training), method, seed)
    guesses = (_features(held_out, ngrams) @ coefficients.T + intercepts).argmax(axis=1)
    scores = f1_score(classes(held_out), guesses, average=None).round(3).tolist()

    whole = training + held_out
    ngrams = count_ngrams(messages_of(whole))
    coefficients, intercepts = _fit(_features(whole, ngrams), classes(whole), method, seed)
    manifest = new_manifest(method, THRESHOLD) | {"seed": seed}
    with writing_folder(out, "model", manifest) as draft:
        ngrams.save(draft)
        np.savez(draft / "classifier.npz", coefficients=coefficients, intercepts=intercepts)
    return Classified(dict(zip(names, scores, strict=True)), sorted(groups.keys() - names))


def _features(conversations: Sequence[Conversation], ngrams: Ngrams) -> Any:
    found = [ngrams.find(*numbered(each, ngrams)).columns for each in conversations]
    documents = np.repeat(range(len(found)), list(map(len, found)))
    rows, columns, values = ngrams.weigh(documents, np.concatenate(found))
    return csr_matrix((values, (rows, columns)), shape=(len(found), len(ngrams.keys)))


def _fit(features: Any, classes: list[int], method: str, seed: int) -> tuple[Array, Array]:
    """Coefficients and intercepts, whose softmax gives each category's probability."""
    logistic = LogisticRegression(max_iter=1000)
    if method == "lime-lr":
        logistic.fit(features, classes)
        coefficients, intercepts = logistic.coef_, logistic.intercept_
    else:
        # LIME needs probabilities. Platt's scaling is linear, so it folds into the SVM's weights.
        svm = LinearSVC(random_state=seed)
        margins = cross_val_predict(svm, features, classes, cv=_FOLDS, method="decision_function")
        logistic.fit(margins.reshape(len(classes), -1), classes)
        svm.fit(features, classes)
        coefficients = logistic.coef_ @ svm.coef_
        intercepts = logistic.coef_ @ svm.intercept_ + logistic.intercept_
    if len(intercepts) == 1:  # of two categories, the first has no row of its own
        return np.pad(coefficients, [(1, 0), (0, 0)]), np.append(0, intercepts)
    return coefficients, intercepts
