import pytest

import medlens


def findings(text, category="problem"):
    return [f for f in medlens.highlight_conversation(text).findings if f.category == category]


def test_two_wordings_of_a_problem_are_one_finding():
    (finding,) = findings("I have a tummy ache. I also have a cough. The stomach pain is bad.")[:1]
    assert finding.concept.name == "abdominal pain"
    assert [each.text for each in finding.mentions] == ["tummy ache", "stomach pain"]


@pytest.mark.parametrize(
    "text",
    [
        "I have a tummy ache. My sister has stomach pain.",
        "I have knee pain in the left leg, and no pain in my right knee.",
        "I have diarrhea now. I had the runs as a child, years ago.",
    ],
)
def test_another_person_site_or_time_is_another_finding(text):
    assert len(findings(text)) == 2


def test_two_names_of_one_drug_keep_both_doses():
    both = findings("I take Tylenol 500mg and also paracetamol 1g for it", "medication")
    assert sorted((f.text, f.concept.name, f.details[0].text) for f in both) == [
        ("Tylenol", "acetaminophen", "500mg"),
        ("paracetamol", "acetaminophen", "1g"),
    ]
