from hypothesis import given, settings
from hypothesis import strategies as st

import medlens

NUMBERS = ["5", "2.5", ".5", "0,25", "0·5", "1,000", "10 000", "½", "1 1/2", "120/80", "4.5 x10^9"]
QUANTITIES = st.tuples(
    st.sampled_from(["", "<", "> ", "≥", "<=", "~", "&lt;", "less than ", "up to "]),
    st.sampled_from(["", "-", "−", "+"]),
    st.sampled_from(NUMBERS),
    st.sampled_from(["", "-10", " - 7.5", "–.75", " to 20"]),
    st.sampled_from(["", "mg", " mcg", "%", " °C", " mmol/L", " mg/5 ml", "/L", " units"]),
).map("".join)
SENTENCES = ["I take {} of lorazepam", "my T score is {}.", "glucose ({}), no fever", "TSH: {}"]


@settings(deadline=None)
@given(st.sampled_from(SENTENCES), QUANTITIES, st.sampled_from([0.05, 0.5, 0.9, 0.98]))
def test_a_span_holds_all_of_a_quantity_or_none_of_it(sentence, quantity, threshold):
    start = sentence.index("{")
    end = start + len(quantity)
    spans = medlens.highlight(sentence.format(quantity), threshold=threshold).spans
    for span in spans:
        assert span.end <= start or end <= span.start or span.start <= start < end <= span.end


def spans(text):
    return [(span.text, span.status) for span in medlens.highlight(text).spans]


def test_a_point_and_a_sign_are_shown():
    assert (".5 mg", "present") in spans("I take .5 mg lorazepam")
    assert spans("T score -2.5") == [("T score", "present"), ("-2.5", "present")]


def test_a_full_stop_is_no_decimal_point():
    assert ("3 days", "present") in spans("I have a bad cough.3 days now")


def test_a_reader_s_marks_are_no_findings_and_a_doubt_stays_on_its_number():
    found = medlens.highlight("lisinopril 12.5[?] mg [struck out] [unread]", threshold=0).spans
    assert [span.text for span in found] == ["lisinopril", "12.5[?] mg"]
