import json
import random
import subprocess
import sys
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from gensim.models import KeyedVectors
from lime.lime_text import LimeTextExplainer

import medlens
from medlens import Highlighter, MedlensError
from medlens.cli import main
from medlens.documents.labels import write_labels
from medlens.evaluation.highlights import evaluate
from medlens.highlighting.manifest import SHIPPED
from medlens.papers.highlighting.lime import Lime
from medlens.papers.highlighting.ngrams import Ngrams
from medlens.text.labels import Labelled, from_inline
from medlens.training import lstm, terms
from medlens.training.finetune import finetune
from medlens.training.lstm import terms_only
from medlens.training.messages import written_messages
from medlens.training.storage import load_tagger
from medlens.training.tfidf import count_ngrams
from medlens.training.vectors import Vectors, read_vectors

SYMPTOMS = {"skin": ["rash", "eczema", "acne"], "flu": ["cough", "fever", "chills"]}
SYMPTOMS["gut"] = ["nausea", "diarrhea", "bloating"]
# "cold" is highlighted or not by its context alone.
FRAMES = [
    "i have [{}] and a [cold]",
    "it is cold outside and there is [{}] again",
    "hello [{}] here",
]
NAME = "zebulonia"
WORD_SCORERS = ["tfidf", "lime-lr", "lime-svm", "unigram-lstm", "ngram-lstm"]


def chats(count, seed=0):
    chance, texts = random.Random(seed), []
    for number in range(count):
        category = chance.choice(list(SYMPTOMS))
        line = chance.choice(FRAMES).format(chance.choice(SYMPTOMS[category]))
        line += " " + " ".join(chance.choices(["so", "well", "thanks", "doctor", "please"], k=4))
        texts.append(replace(from_inline(line), conversation=str(number), category=category))
    return texts


def with_name(texts):
    """Many uses, in too few conversations, and one of those copied."""
    line = f"i am [{NAME}] of {NAME} road"
    named = [replace(from_inline(f"{line} {n}"), conversation=str(n % 3)) for n in range(12)]
    named += [replace(from_inline(line), conversation=f"copy {n}") for n in range(6)]
    return texts + [replace(text, category="skin") for text in named]


@pytest.fixture(scope="module")
def few_terms():
    """The real term lists and messages, thinned so that pretraining takes a moment."""
    whole = terms.medical_terms()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(terms, "medical_terms", lambda *_: whole[::100])
        patch.setattr(lstm, "written_messages", lambda: written_messages()[::50])
        yield whole


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "chats.jsonl"
    write_labels(with_name(chats(150)), path)
    return path


@pytest.fixture(scope="module")
def models(data, few_terms):
    for method in [*WORD_SCORERS, "finetune"]:
        assert train(data, "--method", method, "--out", data.parent / method) == 0
    return data.parent


def train(*arguments):
    return main(["train", "highlighter", *map(str, arguments)])


def scores(folder, text):
    words = Highlighter.load(folder).highlight(text).words
    return {text[word.start : word.end]: word.score for word in words}


def test_tfidf_is_equation_1():
    texts = [Labelled(f"the rash {n}") for n in "abcde"] + [Labelled(f"the {n}") for n in "fghij"]
    # "the" is worth nothing alone; "rash" twice and "the rash" once share an IDF.
    found = count_ngrams(texts).scores(["the", "rash", "rash", "the"])
    assert found == pytest.approx(np.array([1, 2, 2, 0]) / 5**0.5)
    rare, common = count_ngrams(texts).scores(["new", "rash"])
    assert rare / common == pytest.approx(np.log(10) / np.log(2))


@pytest.mark.parametrize("method", WORD_SCORERS)
def test_each_method_learned(models, method):
    for symptom in ("rash", "cough", "nausea"):
        found = scores(models / method, f"hello {symptom} here outside")
        assert found[symptom] == max(found.values()) > found["outside"]
        assert found[symptom] > Highlighter.load(models / method).threshold


def test_only_the_ngram_lstm_reads_context(models):
    ill, chilly = "i have rash and a cold", "it is cold outside and there is rash again"
    assert scores(models / "ngram-lstm", ill)["cold"] > 0.5
    assert scores(models / "ngram-lstm", chilly)["cold"] < 0.5
    alone = [scores(models / "unigram-lstm", text)["cold"] for text in (ill, chilly)]
    assert alone[0] == alone[1]


@pytest.mark.parametrize("method", ["lime-lr", "lime-svm"])
def test_lime_agrees_with_the_lime_package(models, method):
    with np.load(models / method / "classifier.npz") as arrays:
        ours = Lime(Ngrams.load(models / method), seed=0, **arrays)

    def classify(texts):
        numbers = [ours.ngrams.numbers(text.split()) for text in texts]
        owners = np.repeat(range(len(texts)), list(map(len, numbers)))
        return ours.probabilities(np.concatenate(numbers), owners, len(texts))

    text = "i have rash and acne and a cough again unheardof"
    explainer = LimeTextExplainer(feature_selection="none", random_state=0)
    explained = explainer.explain_instance(text, classify, top_labels=1)
    theirs = dict(explained.as_list(explained.top_labels[0]))
    assert max(theirs.values()) > 0.1
    expected = [theirs[word] for word in text.split()]
    assert ours.weights(text.split()) == pytest.approx(expected, abs=0.02)


def test_lime_reports_f1_by_category_and_leaves_out_tiny_ones(tmp_path, capsys):
    texts = [text for text in chats(150) if text.category != "gut"]
    write_labels([*texts, Labelled("my eye", category="eye")], tmp_path / "two.jsonl")
    arguments = ["--method", "lime-svm", "--out", tmp_path / "model", "--format", "json"]
    assert train(tmp_path / "two.jsonl", *arguments) == 0
    out, err = capsys.readouterr()
    assert json.loads(out)["f1"] == pytest.approx({"flu": 1, "skin": 1}, abs=0.1)
    assert "too few conversations: eye" in err


@pytest.mark.parametrize("method", WORD_SCORERS)
def test_a_denied_finding_keeps_its_denial(models, method):
    texts = [text.text for text in written_messages()[::60]] + ["no fever and then we went home"]
    model, denied = Highlighter.load(models / method), 0
    for text, result in zip(texts, model.highlight_many(texts, threshold=0), strict=True):
        for known in medlens.highlight(text).spans:
            inside = [it for it in result.spans if it.start < known.end and known.start < it.end]
            assert all((it.status, it.cue) == (known.status, known.cue) for it in inside)
            denied += known.status == "absent" and bool(inside)
    assert denied > 5


@pytest.mark.parametrize("method", WORD_SCORERS)
def test_a_result_does_not_depend_on_its_batch(models, method):
    texts = ["", "?!", "no rash, a cough", "😀", "nausea and so on " * 150]
    model = Highlighter.load(models / method)
    assert list(model.highlight_many(texts)) == [model.highlight(text) for text in texts]


@pytest.mark.parametrize("method", [*WORD_SCORERS, "finetune"])
def test_no_model_holds_a_rare_word_or_a_pickle(models, method):
    for path in (models / method).iterdir():
        assert NAME.encode() not in path.read_bytes()
        if path.suffix == ".npz":
            with np.load(path, allow_pickle=False) as arrays:
                assert all(arrays[name].dtype.kind in "fiu" for name in arrays)


def test_a_rare_run_of_common_words_is_not_kept():
    texts = [Labelled(f"brown rash {n} john") for n in "abcde"] + [Labelled("john brown")]
    ngrams = count_ngrams(texts)
    for forms, sizes in ((["john", "brown"], [1, 1]), (["brown", "rash"], [1, 1, 2])):
        assert ngrams.find(ngrams.numbers(forms), np.zeros(2)).sizes.tolist() == sizes


def test_finetune_moves_no_vector_of_a_rare_word(models):
    before, after = load_tagger(SHIPPED), load_tagger(models / "finetune")

    def moved(word):
        one, other = (it.embed(it.spell([word])).detach() for it in (before, after))
        return float((one - other).abs().max())

    # Even a word in no text moves, if the table is rounded to bytes anew.
    unused = max(map(moved, ["kidney", "river", "xylophonist"]))
    assert max(moved("road"), moved(NAME)) <= 1.5 * unused + 1e-5
    assert moved("cold") > 1e-3


def test_serving_needs_nothing_that_trains(models):
    script = (
        "import sys, medlens\n"
        "for folder in sys.argv[1:]:\n"
        "    assert medlens.Highlighter.load(folder).highlight('hello rash here').spans\n"
        "assert not {'torch', 'onnx', 'sklearn', 'scipy', 'gensim', 'tqdm'} & set(sys.modules)"
    )
    folders = [models / method for method in [*WORD_SCORERS, "finetune"]]
    subprocess.run([sys.executable, "-c", script, *folders], check=True)


@pytest.mark.parametrize("method", ["lime-svm", "ngram-lstm"])
def test_the_same_seed_gives_the_same_model(models, data, tmp_path, method):
    assert train(data, "--method", method, "--out", tmp_path / "again") == 0
    text = "i have a cold and acne"
    assert scores(tmp_path / "again", text) == scores(models / method, text)


@pytest.mark.parametrize("category", ["", "|problem"])
def test_finetune_learns_a_clinics_word_and_keeps_denials(tmp_path, category):
    """These labels know no status, so they call a denied finding present or say nothing."""
    lines = [
        f"my [window{category}] is open {when}, no [{symptom}{category}]"
        for when in ("again", "now", "doctor", "as usual", "sorry")
        for symptom in ("fever", "rash", "cough", "nausea", "chills", "headache")
    ]
    folder, before, after = finetune(list(map(from_inline, lines)), tmp_path / "model")
    assert before["recall"] < 0.9 < after["recall"]
    model = Highlighter.load(folder)
    [span] = model.highlight("no fever").spans
    assert (span.status, span.cue.text) == ("absent", "no")
    known = written_messages()[::12]
    was, now = (evaluate(known, each, resamples=0) for each in (Highlighter.load(), model))
    assert all(now[name] > was[name] - 0.04 for name in ("pr_auc", "category", "absent"))


def test_terms_alone_tell_medical_words_from_others(few_terms):
    stems = ["".join(letters) for letters in product("bdfgklmnprstvz", "aeiou", "lmnrs")]
    medical, ordinary = [f"{it}itis" for it in stems], [f"{it}ful" for it in stems]
    table = np.random.default_rng(0).normal(size=(2 * len(stems), 16)).astype(np.float32)
    table[: len(stems)] += 1.5
    examples = terms.term_examples(medical[1:], ordinary[1:])
    start = terms_only(examples, Vectors(medical + ordinary, table))
    unseen = start.highlighter().highlight("balful balitis balful")
    assert [span.text for span in unseen.spans] == ["balitis"]
    assert start.fine_tuned([]) is start
    assert {"asthma", "river"} <= {text.text for text in few_terms}


@pytest.mark.parametrize("binary", [False, True])
def test_word2vec_files_are_read_in_both_forms(tmp_path, binary):
    vectors = KeyedVectors(3)
    vectors.add_vectors(["Fever", "fever", "</s>", "rash"], np.arange(12.0).reshape(4, 3))
    vectors.save_word2vec_format(str(tmp_path / "vectors"), binary=binary)
    words, table = read_vectors(tmp_path / "vectors")
    assert (words, table.tolist()) == (["fever", "rash"], [[0, 1, 2], [9, 10, 11]])
    (tmp_path / "vectors").write_text("not vectors\n")
    with pytest.raises(MedlensError, match="not a word2vec file"):
        read_vectors(tmp_path / "vectors")


def test_umls_gives_english_names_in_use(tmp_path):
    row = "C1|{}|P|L1|PF|S1|Y|A1||||SAB|PT|1|{}|0|{}||\n".format
    path = tmp_path / "MRCONSO.RRF"
    path.write_text(row("ENG", "Gout", "N") + row("FIN", "kihti", "N") + row("ENG", "Dropsy", "O"))
    assert terms.umls_terms(path) == ["gout"]
    path.write_text(row("ENG", "Gout", "N") + "C2|ENG\n")
    with pytest.raises(MedlensError, match="line 2"):
        terms.umls_terms(path)


def test_the_learning_curve_rises_from_the_terms_alone(data, few_terms, tmp_path, capsys):
    write_labels(chats(30, seed=1), gold := tmp_path / "gold.jsonl")
    command = ["evaluate", gold, "--curve", data, "--step", "200", "--format", "json"]
    assert main(list(map(str, command))) == 0
    curves = json.loads(capsys.readouterr().out)["curve"]
    (none, unigram), (_, ngram) = (curves[f"{it}gram-lstm"].values() for it in ("uni", "n"))
    assert none < unigram < ngram


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        ("a [rash|problem]\n" * 50, [], "chats.txt: too little data"),
        ("".join(f"hello {n}\n" for n in range(20)), [], "chats.txt: nothing is highlighted"),
        ("skin\ta rash\na [rash|problem]\n", ["--method", "lime-lr"], 'line 2: has no "category"'),
        (
            "".join(f"skin\trash {n}\n" for n in range(20)),
            ["--method", "lime-lr"],
            "two categories",
        ),
        ("a [rash]\n", ["--umls", "MRCONSO.RRF"], "--umls needs --method"),
    ],
)
def test_mistakes_are_named_and_nothing_is_written(tmp_path, capsys, content, arguments, cause):
    (tmp_path / "chats.txt").write_text(content)
    assert train(tmp_path / "chats.txt", "--out", tmp_path / "model", *arguments) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "model").exists()


def test_a_folder_of_other_files_is_left_alone(data, capsys):
    assert train(data, "--method", "tfidf", "--out", data.parent) == 2
    assert "name a new folder" in capsys.readouterr().err
    assert data.exists()
