import pickle
import shutil
from itertools import count, islice

import pytest

import medlens
from medlens.highlighting.manifest import SHIPPED
from medlens.highlighting.network import WINDOW
from medlens.text.labels import from_inline
from medlens.training.messages import written_messages


def check(inline):
    """Each marked span is found as written, with a marked cue where it is not present."""
    expected = from_inline(inline)
    spans = {span[:2]: span for span in medlens.highlight(expected.text).spans}
    for label in expected.spans:
        span = spans[label[:2]]
        assert (span.category, span.status) == label[2:]
        assert span.cue[:2] in expected.cues if span.status != "present" else span.cue is None


@pytest.mark.parametrize(
    "inline",
    [
        "{no} [fever|problem|absent] but a [bad|severity] [headake|problem] for [3 days|time]",
        "{NO} [FEVER|problem|absent] BUT I HAVE [DIARHEA|problem]",
        "I {don’t} have a [cough|problem|absent] or [chills|problem|absent]",
        "[Vomiting|problem|absent]: {no}\\r\\n[Nausea|problem]: yes",
        "I have {no}\\n[chest pain|problem|absent]",
        "{could} this be [shingles|problem|uncertain]?",
        "[tylenol|medication] didn't touch my [headache|problem]",
        "I [can't swallow|problem] 😢",
        "[my son|background] is [allergic to amoxicillin|allergy]",
        "I take [zorvatinib|medication] [20mg twice a day|dose]",
        "my [blood pressure|procedure] was [152/98|measurement]",
        "Dizzy spells, {rule out} [vertigo|problem|uncertain]",
        "The MRI {ruled out} a [stroke|problem|absent]",
        "No increase in the [nausea|problem].",
        "I use {no} inhalers, e.g. [albuterol|medication|absent] or [symbicort|medication|absent].",
        "[fever|problem],[cough|problem]",
        "my job is fine and the weather is good but [sucide|problem] is on my mind",
        "• [rash|problem]\\n• {no} [itching|problem|absent]\\n• [fever|problem]",
    ],
)
def test_spans(inline):
    check(inline)


@pytest.mark.parametrize("text", ["", " \r\n", "...", "thanks, see you then"])
def test_nothing_to_highlight(text):
    assert medlens.highlight(text).spans == ()


def test_every_word_has_a_score():
    result = medlens.highlight("Hi, bad cough.\n")
    scores = {result.text[word.start : word.end]: word.score for word in result.words}
    assert list(scores) == ["Hi", "bad", "cough"]
    assert 0 <= scores["Hi"] < 0.5 < scores["cough"] <= 1


def test_a_url_is_never_highlighted():
    result = medlens.highlight("rash like https://example.org/fever-rash and fever", threshold=0)
    assert result.spans and not any("example" in span.text for span in result.spans)


def test_a_finding_at_the_end_of_a_long_text():
    text = "thanks for getting back to me. " * 16_200 + "I have chest pain"
    assert len(text) > 500_000
    assert medlens.highlight(text).spans[-1].text == "chest pain"


@pytest.mark.parametrize("shift", range(-3, 2))
def test_a_denial_reaches_across_windows(shift):
    text = "ok " * (WINDOW + shift - 1) + ". no fever or chills"
    assert [(s.text, s.status) for s in medlens.highlight(text).spans] == [
        ("fever", "absent"),
        ("chills", "absent"),
    ]


def test_a_batch_changes_no_score():
    texts = [message.text for message in written_messages()[::7]]
    assert list(medlens.highlight_many(texts)) == list(map(medlens.highlight, texts))


def test_many_is_lazy():
    endless = (f"cough for {days} days" for days in count(2))
    assert [r.spans[-1].text for r in islice(medlens.highlight_many(endless), 2)] == [
        "2 days",
        "3 days",
    ]


def test_the_threshold_sets_the_sensitivity():
    text = " ".join(message.text for message in written_messages()[::300])
    marked = [
        sum(len(s.text) for s in medlens.highlight(text, threshold=t).spans)
        for t in (0.05, 0.5, 0.99)
    ]
    assert marked[0] > marked[1] > marked[2]
    with pytest.raises(medlens.MedlensError, match="from 0 to 1"):
        medlens.highlight(text, threshold=50)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        (
            "es",
            "Tengo dolor de cabeza desde hace tres días y fiebre alta por la noche, "
            "no puedo dormir bien y tomo ibuprofen",
        ),
        (
            "zh",
            "我从昨天晚上开始头痛发烧，吃了退烧药也没有好转，"
            "今天早上还吐了两次，请问需要去医院吗",
        ),
        ("es", "Tengo dolor de cabeza"),
        ("en", "metformin lisinopril atorvastatin amlodipine omeprazole sertraline apixaban " * 3),
    ],
)  # fmt: skip
def test_language(language, text):
    assert medlens.highlight(text).language == language


def test_results_are_immutable_and_can_be_pickled():
    result = medlens.highlight("no fever")
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result and copy.words == result.words
    with pytest.raises(AttributeError):
        result.spans = ()


def test_a_missing_or_damaged_model(tmp_path):
    with pytest.raises(medlens.MedlensError, match="not a medlens model"):
        medlens.Highlighter.load(tmp_path)
    shutil.copytree(SHIPPED, tmp_path / "m")
    (tmp_path / "m/network.onnx").write_bytes(b"half")
    with pytest.raises(medlens.MedlensError, match="damaged"):
        medlens.Highlighter.load(tmp_path / "m")
