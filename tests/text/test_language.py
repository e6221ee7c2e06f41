import pytest

import medlens
from medlens.text.language import language_of
from medlens.training.messages import written_messages


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("es", "no puedo respirar"),
        ("es", "NO TOMO WARFARINA"),
        ("es", "sin alergias conocidas"),
        ("fr", "pas de fièvre"),
        ("de", "kein Fieber"),
        ("fi", "en saa henkeä"),
        ("pt", "não consigo respirar"),
        ("ru", "у меня нет температуры"),
        ("zh", "我不能呼吸"),
        ("en", "no fevr, hedache n dizzynes"),
        ("en", "β blocker 50 μg"),
        ("en", "chlamydia -ve, trich +ve"),
        ("en", "MI"),
        ("en", ""),
    ],
)
def test_a_short_message(language, text):
    assert language_of(text) == language


def test_another_language_asserts_no_status():
    spans = medlens.highlight("no puedo respirar, no tomo metformin").spans
    assert {(span.status, span.cue) for span in spans} == {("uncertain", None)}


def test_false_alarms_are_rare():
    messages = written_messages()
    assert sum(language_of(each.text) != "en" for each in messages) < 0.001 * len(messages)
