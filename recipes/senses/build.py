"""Learn which sense an ambiguous term has in a context.

python recipes/senses/build.py CORPORA GOLD

A sense has few examples, so its weights are not fitted one by one. Each is a mix of several kinds
of evidence: the glossary's clues, written sentences, corpus sentences that spell the full form out,
and likeness to the clues in a word2vec space. Only the mix is fitted, on sentences that were
written without sight of the clues and are held out of the evidence.

Real notes are telegraphic, so the dictated corpora are also read with their full forms abbreviated
and their small words dropped, and vaccine reports give examples of the forms in vaers.tsv.
"""

import json
import math
import random
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from gensim.models import KeyedVectors, Word2Vec

from medlens.explaining.glossary import lines_of, tables_of
from medlens.explaining.language import Language, languages
from medlens.explaining.senses import (
    BIAS,
    CONFIDENCE,
    FAR,
    PATIENT,
    SCALE,
    TOPIC,
    WINDOW,
    Context,
    context_of,
    is_abbreviation,
    stem,
)
from medlens.text.entries import split_cell
from medlens.text.tokens import tokenize

sys.path.append(str(Path(__file__).parents[1]))
from gold import Gold

HERE = Path(__file__).parent
NOTES = ("mtsamples", "aci-notes")
MOST_SWAPS = 400
NEIGHBOURS = 200
FOLDS = 3
SMALLEST_WEIGHT, SMALLEST_BORROWED_WEIGHT = 2, 8  # tenths
EVIDENCE = ("share", "clue", "written", "corpus", "topic", "likeness")
# The probability that a sense must reach to be shown.
USUAL, OTHER, RARE_OR_ALARMING = 0.75, 0.85, 0.95
OF_A_LETTER = 0.95  # which has many more meanings than are listed
USUAL_SHARE, RARE_SHARE = 0.5, 0.1
AGAINST = {"baby": "<adult>", "pregnancy": "<not-pregnant>"}
WRONG_PATIENT = -3  # log odds. Such a sense is not shown even if it still comes first.
SMALL_WORDS = {"the", "a", "an", "is", "was", "were", "are", "has", "had", "been", "his", "her"}
# These say something only where they touch the term.
LINKS = "of to for from in on at by with w and or but as that this it he she we be will"
FUNCTION_WORDS = {*SMALL_WORDS, *LINKS.split(), *"#,:;-/()"}
MOST_REPORTS = 60
KINDS = ("word", "touching", "pair", "spelling")


@dataclass(eq=False)
class Sense:
    term: str
    name: str
    share: float
    clues: dict[str, float]
    name_stems: list[str]
    caution: str = ""
    confidence: float = OTHER
    written: list[Context] = field(default_factory=list)
    blind: list[Context] = field(default_factory=list)
    swapped: list[Context] = field(default_factory=list)
    topic: dict[str, float] = field(default_factory=dict)
    likeness: dict[str, float] = field(default_factory=dict)


def stems_of(text: str, language: Language) -> list[str]:
    return [stem(language.forms[token]) for token in tokenize(text).texts]


def read_senses(language: Language) -> dict[str, list[Sense]]:
    """The senses of each ambiguous term, under each of its spellings."""
    groups: dict[str, list[Sense]] = defaultdict(list)
    for line in (line for path in tables_of(language) for line in lines_of(path)):
        if "sense" in line.header:
            cells, terms = line.cells(), line.entry().terms
            clues = dict(
                pair
                for clue in split_cell(cells["clues"])
                for pair in clue_features(clue, language)
            )
            sense = Sense(
                terms[0],
                cells["sense"],
                float(cells["share"]),
                clues,
                stems_of(cells["sense"], language),
                cells.get("caution", ""),
            )
            for term in terms:
                groups[term].append(sense)
    for senses in groups.values():
        for sense in senses:
            sense.confidence = confidence_of(sense, sum(each.share for each in senses))
    return groups


def confidence_of(sense: Sense, total: float) -> float:
    if len(sense.term) == 1:
        return OF_A_LETTER
    if sense.caution == "alarming" or sense.share < RARE_SHARE * total:
        return RARE_OR_ALARMING
    return USUAL if sense.share > USUAL_SHARE * total else OTHER


def seldom_used(language: Language) -> list[Sense]:
    """The abbreviations of seldom_used.words, which have one listed sense and often a local one."""
    listed = (HERE / "seldom_used.words").read_text("utf-8").split()
    lines = (line for path in tables_of(language) for line in lines_of(path))
    return [
        Sense(
            entry.terms[0],
            entry.expansion,
            share=1,
            clues=dict.fromkeys(stems_of(" ".join(entry.wordings), language), 1.0),
            name_stems=stems_of(entry.expansion, language),
        )
        for entry in (line.entry() for line in lines if "full form" in line.header)
        if entry.terms[0] in listed
    ]


def clue_features(clue: str, language: Language) -> Iterator[tuple[str, float]]:
    before, touches, after = (
        stems_of(part.replace("#", "1"), language) for part in clue.partition("_")
    )
    if touches:
        yield from [(" ".join([*before[-2:], "_"]), 1.0)] if before else []
        yield from [(" ".join(["_", *after[:2]]), 1.0)] if after else []
    else:
        words = [word for word in before if word != "-"]
        yield from ((word, 1 / len(words)) for word in words)


def written_lines(path: Path, gold: Gold) -> list[str]:
    """Each is a sense, " | " and a sentence."""
    lines = path.read_text("utf-8").splitlines()
    return [line for line in lines if not gold.is_near(line.partition(" | ")[2])]


def add_sentences(groups: dict[str, list[Sense]], language: Language, gold: Gold) -> None:
    by_key = defaultdict(list)
    for term, senses in groups.items():
        by_key[language.key(term)] += senses
    for path in sorted(HERE.glob(f"{language.code}/*.txt")):
        for line in written_lines(path, gold):
            name, _, sentence = line.partition(" | ")
            before, written, after = re.split(r"[\[\]]", sentence, maxsplit=2)
            key = language.key(written)
            keys = [key, *language.base_forms(key)]
            senses = groups.get(written, []) + [sense for key in keys for sense in by_key[key]]
            if sense := next((sense for sense in senses if sense.name == name.strip()), None):
                context = context_of(
                    stems_of(before, language)[-WINDOW:],
                    written,
                    stems_of(after, language)[:WINDOW],
                )
                (sense.blind if path.stem.startswith("blind") else sense.written).append(context)


def add_reports(
    groups: dict[str, list[Sense]], corpora: Path, language: Language, gold: Gold
) -> None:
    """Distant supervision: vaers.tsv lists forms that nearly always have one sense there."""
    rows = (line.split("\t") for line in (HERE / "vaers.tsv").read_text("utf-8").splitlines()[1:])
    meant = {form: next(s for s in groups[term] if s.name == name) for form, term, name in rows}
    taken: Counter[str] = Counter()
    for text in reports(corpora):
        tokens = tokenize(text).texts
        for place, token in enumerate(tokens):
            if token in meant and taken[token] < MOST_REPORTS and not gold.is_near(text):
                taken[token] += 1
                words = stems_of(text, language)
                before, after = words[:place][-WINDOW:], words[place + 1 :][:WINDOW]
                meant[token].swapped.append(context_of(before, token, after))


def reports(corpora: Path) -> list[str]:
    """All but every tenth, which are kept for audits."""
    lines = (corpora / "vaers.jsonl").read_bytes().splitlines()
    return [json.loads(line)["text"] for number, line in enumerate(lines) if number % 10]


def usual_abbreviations(language: Language) -> dict[tuple[str, ...], str]:
    """Under the stems of each full form, an abbreviation that usually means it."""
    short = {}
    for line in (line for path in tables_of(language) for line in lines_of(path)):
        entry = line.entry()
        if entry.expansion and entry.wordings and is_abbreviation(entry.terms[0]):
            is_usual = float(line.cells().get("share", 100)) >= 100 * USUAL_SHARE
            if is_usual and len(entry.terms[0]) > 1:
                short[tuple(stems_of(entry.expansion, language))] = entry.terms[0]
    return short


def telegraphic(documents: list[list[str]], language: Language) -> list[list[str]]:
    """Every other document as a hurried typist would have it."""
    short = usual_abbreviations(language)
    openings = {words[0] for words in short}
    chance = random.Random(0).random

    def shortened(words: list[str]) -> Iterator[str]:
        start = 0
        while start < len(words):
            ends = range(start + 5, start, -1) if words[start] in openings else ()
            end = next((end for end in ends if tuple(words[start:end]) in short), None)
            if end and chance() < 0.6:
                yield from stems_of(short[tuple(words[start:end])], language)
                start = end
                continue
            if words[start] not in SMALL_WORDS:
                yield words[start]
            start += 1

    return [
        list(shortened(words)) if number % 2 else words for number, words in enumerate(documents)
    ]


def add_swaps(senses: list[Sense], documents: list[list[str]]) -> None:
    """Where a corpus spells a full form out, its context is a free example of that sense."""
    by_words = defaultdict(list)
    for sense in senses:
        if is_abbreviation(sense.term):
            by_words[tuple(sense.name_stems)].append(sense)
    openings = {words[0] for words in by_words}
    for words in documents:
        for start in (place for place, word in enumerate(words) if word in openings):
            for end in range(start + 1, start + 6):
                for sense in by_words.get(tuple(words[start:end]), ()):
                    if len(sense.swapped) < MOST_SWAPS:
                        before = words[max(0, start - WINDOW) : start]
                        sense.swapped.append(context_of(before, "", words[end : end + WINDOW]))


def add_neighbours(senses: list[Sense], space: KeyedVectors, rate: dict[str, float]) -> None:
    words = [word for word in space.index_to_key if word.isalpha() and rate.get(word, 0) < 0.02]
    vectors = space[words] - space[words].mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    rows = {word: row for row, word in enumerate(words)}
    for sense in senses:
        if seeds := [rows[word] for word in [*sense.clues, *sense.name_stems] if word in rows]:
            cosines = vectors @ vectors[seeds].T
            for found, scores in ((sense.topic, cosines.mean(1)), (sense.likeness, cosines.max(1))):
                # Among like words, the frequent ones are those worth storing.
                best = np.argsort(-scores)[: 3 * NEIGHBOURS]
                floor = scores[best[-1]]
                found |= {
                    words[row]: float(scores[row] - floor) for row in np.sort(best)[:NEIGHBOURS]
                }


def evidence(sense: Sense, rate: dict[str, float], without: int | None) -> dict[str, np.ndarray]:
    """Each feature's evidence for a sense, by kind of evidence, leaving one fold out."""

    def surprise(contexts: list[Context], damping: float) -> dict[str, float]:
        counts = Counter(feature for context in contexts for feature in context.near - {BIAS, "="})
        return {
            feature: max(
                0, math.log((count + damping) / (len(contexts) * rate.get(feature, 0) + damping))
            )
            for feature, count in counts.items()
            if count > damping
        }

    kept = [context for number, context in enumerate(sense.blind) if number % FOLDS != without]
    sources = (
        {BIAS: math.log(sense.share)},
        {
            word: weight * (rate.get(word, 0) < 0.1 or "_" in word)
            for word, weight in sense.clues.items()
        },
        surprise(sense.written + kept, 0.5),
        surprise(sense.swapped, 1.5),
        sense.topic,
        sense.likeness,
    )
    table: dict[str, np.ndarray] = defaultdict(lambda: np.zeros((len(EVIDENCE), len(KINDS))))
    for index, source in enumerate(sources):
        for feature, value in source.items():
            if feature in FUNCTION_WORDS:
                continue
            table[feature][index, 3 if feature[0] == "=" else feature.count(" ")] = value
    return dict(table)


def fit_mix(groups: dict[str, list[Sense]], rate: dict[str, float]) -> np.ndarray:
    cases, weights, needed = [], [], []
    for senses in {tuple(senses): None for senses in groups.values()}:
        for fold in range(FOLDS):
            tables = [evidence(sense, rate, fold) for sense in senses]
            for sense in senses:
                for near, far in sense.blind[fold::FOLDS]:
                    sums = [
                        sum(table[each] for each in near if each in table)
                        + FAR * sum(table[each] for each in far if each in table)
                        for table in tables
                    ]
                    sums.insert(0, sums.pop(senses.index(sense)))  # the right sense comes first
                    others = [each for each in senses if each is not sense]
                    needed.append(torch.tensor([each.confidence for each in (sense, *others)]))
                    cases.append(torch.tensor(np.array(sums)).flatten(1))
                    # Rare senses count for more than their share: mistaking one misleads as much.
                    weights.append(sense.share**0.75 / len(sense.blind))
    padded = torch.nn.utils.rnn.pad_sequence(cases, batch_first=True)
    missing = torch.arange(padded.shape[1]) >= torch.tensor(list(map(len, cases)))[:, None]
    shares = torch.tensor(weights) / sum(weights)
    mix = torch.zeros(padded.shape[-1], dtype=torch.float64, requires_grad=True)
    optimizer = torch.optim.LBFGS([mix], max_iter=300, line_search_fn="strong_wolfe")

    def log_odds() -> torch.Tensor:
        return (padded @ mix).masked_fill(missing, -math.inf).log_softmax(1)

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        value = -(shares * log_odds()[:, 0]).sum() + 1e-4 * mix.square().sum()
        value.backward()
        return value

    optimizer.step(loss)
    confidence, chosen = log_odds().exp().max(1)
    least = torch.nn.utils.rnn.pad_sequence(needed, batch_first=True).gather(1, chosen[:, None])
    is_shown = confidence >= least[:, 0]
    right, wrong = ((is_shown & hit).double() for hit in (chosen == 0, chosen > 0))
    print(f"{len(cases)} held-out sentences: {right.mean():.1%} right, {wrong.mean():.1%} wrong")
    print(f"weighted by share: {right @ shares.double():.1%}, {wrong @ shares.double():.1%}")
    return mix.detach().numpy().reshape(len(EVIDENCE), len(KINDS))


def texts(corpora: Path, language: Language, *names: str) -> list[list[str]]:
    lines = (
        line for name in names for line in (corpora / f"{name}.jsonl").read_bytes().splitlines()
    )
    return [stems_of(json.loads(line)["text"], language) for line in lines]


def word_space(documents: list[list[str]], language: Language, gold: Gold) -> KeyedVectors:
    """Wide windows make it a space of topics. Glossary lines bring in what the corpora lack."""
    lines = [line.text for path in tables_of(language) for line in lines_of(path)]
    lines += [
        line for path in HERE.glob(f"{language.code}/*.txt") for line in written_lines(path, gold)
    ]
    sentences = documents + 2 * [stems_of(line, language) for line in sorted(lines)]
    np.random.default_rng(0).shuffle(sentences)
    settings = {"vector_size": 100, "window": 10, "min_count": 4, "sample": 1e-4, "epochs": 5}
    return Word2Vec(sentences, sg=1, workers=1, seed=0, **settings).wv


def rates(senses: list[Sense]) -> dict[str, float]:
    """How often each feature is in the context of any term at all."""
    contexts = [context for sense in senses for context in sense.written + sense.swapped[:30]]
    counts = Counter(feature for context in contexts for feature in context.near)
    return {feature: count / len(contexts) for feature, count in counts.items()}


def write_model(
    senses: list[Sense], seldom: list[Sense], mix: np.ndarray, language: Language
) -> None:
    rate, lines = rates(senses), []
    full_forms = {
        stem(language.key(term)): words
        for words, term in usual_abbreviations(language).items()
        if term.isalpha() and language.key(term) not in language.everyday
    }
    for sense in senses:
        tables = sorted(evidence(sense, rate, None).items())
        weights = {feature: round(SCALE * (mix * table).sum()) for feature, table in tables}
        kept = {f: w for f, w in weights.items() if abs(w) >= SMALLEST_WEIGHT or f == BIAS}
        for short, words in full_forms.items():  # abx counts as antibiotics does
            weight = sum(kept.get(word, 0) for word in words) // len(words)
            if weight >= SMALLEST_BORROWED_WEIGHT and short != stem(language.key(sense.term)):
                kept[short] = max(weight, kept.get(short, 0))
        kept[CONFIDENCE] = round(100 * sense.confidence)
        if sense.caution in AGAINST:
            kept |= {PATIENT: 0, AGAINST[sense.caution]: SCALE * WRONG_PATIENT}
        weights_text = json.dumps(kept, separators=(",", ":"), ensure_ascii=False)
        lines.append(f"{sense.term}|{sense.name}\t{weights_text}\n")
    for sense in seldom:
        words = {*sense.topic, *sense.name_stems, *sense.clues} - {sense.term.lower()}
        topic = sorted(word for word in words if word.isalpha() and rate.get(word, 0) < 0.02)
        lines.append(f"{sense.term}|{TOPIC}\t{' '.join(topic)}\n")
    (language.folder / "senses.model").write_text("".join(lines), "utf-8")


def main(corpora: Path, gold: Gold) -> None:
    # English comes first: it alone has corpora, and the mix fitted on it serves every language.
    for language in sorted(languages().values(), key=lambda each: each.code != "en"):
        groups = read_senses(language)
        senses = list(dict.fromkeys(sense for group in groups.values() for sense in group))
        add_sentences(groups, language, gold)
        seldom = []
        if language.code == "en":
            notes = texts(corpora, language, *NOTES)
            seldom = seldom_used(language)
            notes = telegraphic(notes, language)
            add_reports(groups, corpora, language, gold)
            answers = texts(corpora, language, "medlineplus", "medquad")
            add_swaps(senses, notes + answers)
            shorthand = [stems_of(text, language) for text in reports(corpora)[::3]]
            space = word_space(notes + answers[:6000] + shorthand, language, gold)
            add_neighbours(senses + seldom, space, rates(senses))
            mix = fit_mix(groups, rates(senses))
        write_model(senses, seldom, mix, language)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Gold(Path(sys.argv[2])))
