"""Read alone, the marks of a conversation are true. The findings are given, so no model is run."""

from medlens.text.findings import Alert, AlertKind, Conversation, Detail, Finding, Group, Place
from medlens.text.results import Category, Highlights, Span, Status
from medlens.web.marks import marks_of_chat


def at(text, words, message=0):
    return Place(message, text.index(words), text.index(words) + len(words), words)


def fact(place, category=Category.PROBLEM, status=Status.PRESENT, **rest):
    return Finding(place.text, category, status, Group.PROBLEMS, (place,))._replace(**rest)


def marked(texts, *findings, alerts=(), spans=(), field="label"):
    """The last text is the patient's; one before it is the doctor's."""
    messages = tuple(Highlights(text, "en", spans) for text in texts)
    roles = ("doctor", "patient")[-len(texts) :]
    chat = Conversation(messages, roles, findings, None, "en", alerts=alerts)
    return [
        (text[mark.start : mark.end], getattr(mark, field))
        for text, marks in zip(texts, marks_of_chat(chat), strict=True)
        for mark in marks
    ]


def test_what_is_not_simply_true_of_the_patient_now_says_so():
    text = "mum has lupus, I had asthma, latex gives me hives"
    reaction = Detail(*at(text, "hives"), "reaction")
    findings = (
        fact(at(text, "lupus"), person="mum"),
        fact(at(text, "asthma"), past=True),
        fact(at(text, "latex"), Category.ALLERGY, details=(reaction,)),
    )
    assert marked([text], *findings) == [
        ("lupus", "mum"),
        ("asthma", "past"),
        ("latex", "allergy"),
        ("hives", "reaction"),
    ]
    weights = [weight for _, weight in marked([text], *findings, field="weight")]
    assert weights == ["quiet", "quiet", "filled", "quiet"]


def test_a_question_s_words_carry_their_answer():
    asked = "Can you stand? Any rash? Do you smoke?"
    findings = (
        fact(at(asked, "stand"), text="stand? no"),
        fact(at(asked, "rash"), status=Status.ABSENT, cue=at("no, nope", "nope", 1)),
        fact(at(asked, "smoke"), status=Status.UNCERTAIN, group=Group.UNANSWERED),
    )
    assert marked([asked, "no, nope"], *findings) == [
        ("stand", "no"),
        ("rash", "denied"),
        ("smoke", "no clear answer"),
        ("nope", "to rash"),
    ]


def test_words_that_the_glance_left_out_are_faint():
    text = "ibuprofen, sorry, naproxen"
    spans = tuple(
        Span(*at(text, drug)[1:], Category.MEDICATION, Status.PRESENT, 1.0)
        for drug in ("ibuprofen", "naproxen")
    )
    taken = fact(at(text, "naproxen"), Category.MEDICATION)
    weights = marked([text], taken, spans=spans, field="weight")
    assert weights == [("ibuprofen", "faint"), ("naproxen", "filled")]


def test_an_alert_cuts_no_mark_and_keeps_the_no_before_it():
    text = "no high fever but chest pain now"
    denied = fact(at(text, "high fever"), status=Status.ABSENT, cue=at(text, "no"))
    alerts = tuple(
        Alert(*at(text, words), AlertKind.HEART) for words in ("fever but chest", "chest pain now")
    )
    owners = marked([text], denied, alerts=alerts, field="of")
    assert owners == [("no", ()), ("high fever but chest pain now", ())]
