import pickle
import re
import subprocess
import sys

import pytest

import medlens
from medlens import Category, Concept
from medlens.concepts.linker import link_finding, widened


def name_of(phrase):
    return concept.name if (concept := medlens.link(phrase)) else None


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("shortness of breath", "trouble breathing; SOB; can’t catch my breath; very breethless"),
        ("abdominal pain", "tummy ache; stomach pain; my belly hurts; Stomachache!"),
        ("insomnia", "cant sleep; I can't sleep; don't sleep; insomia"),
        ("knee pain", "pain in my left knee; sore knees; kneecap hurts"),
        ("weight gain", "gained 30 lbs; put on a lot of weight"),
        ("suicidal thoughts", "thinking about suicide; want to end my life"),
        ("rash", "rash on my neck; itchy red rash"),
        ("Prader-Willi syndrome", "prader willi"),
        ("azithromycin", "zpack; Z-Pak; z pack; Azithral 500; azithromicin"),
        ("acetaminophen", "Tylenol; paracetamol 500mg tablets; Crocin; Dolo 650; paracetemol"),
        ("acetaminophen/codeine", "Tylenol #3; tylenol 3 tablets; co-codamol"),
        ("albuterol", "salbutamol; Ventolin inhaler; Asthalin"),
        ("penicillin", "allergic to penicillin; penicillin allergy; penicilin"),
    ],
)
def test_wordings_of_one_thing_share_a_concept(name, phrases):
    assert {each: name_of(each) for each in phrases.split("; ")} == dict.fromkeys(
        phrases.split("; "), name
    )


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("blood pressure is really high", "blood pressure is really low"),
        ("sugars running high", "sugars running low"),
        ("hypertention", "hypotention"),
        ("hyperthyroid", "hypothyroid"),
        ("gaining loads of weight", "losing loads of weight"),
        ("losing weight", "cant lose weight"),
        ("gaining weight", "not gaining weight"),
        ("sleeping way too much", "sleeping way too little"),
        ("appetite has increased", "appetite has decreased"),
        ("heart rate is fast", "heart rate is slow"),
        ("sex drive increased", "sex drive decreased"),
        ("cant stop crying", "cant cry"),
        ("peeing all the time", "cant pee"),
        ("heavy periods", "light periods"),
        ("type 1 diabetes", "type 2 diabetes"),
        ("hep a", "hep b"),
        ("hydroxyzine", "hydralazine"),
        ("Celexa", "Celebrex"),
        ("prednisone", "prednisolone"),
        ("clonidine", "Klonopin"),
        ("Lamictal", "Lamisil"),
        ("Tylenol", "Tylenol PM"),
        ("Mucinex", "Mucinex DM"),
    ],
)
def test_opposites_and_look_alikes_stay_apart(one, other):
    assert None not in (name_of(one), name_of(other))
    assert name_of(one) != name_of(other)


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("crushing chest pain", "chest pain"),
        ("burns when i pee", "painful urination"),
        ("feels like the flu", "flu-like symptoms"),
        ("feeling cold", "feeling cold"),
        ("breast lump", "breast lump"),
        ("keep forgetting things", "memory problems"),
        ("low potassium", "low potassium"),
        ("feel down", "low mood"),
    ],
)
def test_a_symptom_never_becomes_a_diagnosis(phrase, name):
    assert name_of(phrase) == name


@pytest.mark.parametrize(
    "phrase",
    [
        *["", " ", "???", "😷", "\ud83d", "the", "qwzxv", "pain " * 100],
        *["no fever", "no temperature", "not dizzy", "blood pressure", "sleep", "sleeping better"],
        *["feel like im having a stroke", "cancer screening", "fear of cancer", "hearing aids"],
        # Unlisted products, and a misspelling between two drugs.
        *["Advil Cold and Sinus", "Zyrtec Plus", "prednisoone"],
        *["Movicox", "Dilacort", "Fiorinal", "NyQuil"],
    ],
)
def test_no_concept_where_it_is_unsure(phrase):
    assert medlens.link(phrase) is None


@pytest.mark.parametrize(
    ("text", "category", "site", "name"),
    [
        ("pain", "problem", "left knee", "knee pain"),
        ("sharp pain", "problem", "behind my right knee", "knee pain"),
        ("hurts", "problem", "lower right side of my belly", "lower abdominal pain"),
        ("pain", "problem", "spleen and knee, shoulder", "knee pain"),
        ("swollen", "problem", "both ankles", "ankle swelling"),
        ("rash", "problem", "arms", "rash"),
        ("infection", "problem", "left ear", "ear infection"),
        ("white discharge", "problem", "eye", None),
        ("not able to swallow", "problem", "", "trouble swallowing"),
        ("peanuts", "allergy", "", "peanut allergy"),
        ("Bactrim", "allergy", "", "trimethoprim/sulfamethoxazole"),
        ("pregnant", "background", "", "pregnancy"),
        ("potassium", "procedure", "", None),
    ],
)
def test_a_finding_is_linked_by_its_kind_and_site(text, category, site, name):
    concept = link_finding(text, Category(category), [site])
    assert (concept and concept.name) == name


def test_a_concept_is_a_plain_value():
    concept = medlens.link("head hurts")
    assert pickle.loads(pickle.dumps(concept)) == Concept("headache", "R51.9", "D006261")
    assert medlens.link("Tylenol").to_dict() == {
        "name": "acetaminophen",
        "icd10": None,
        "mesh": "D000082",
    }
    with pytest.raises(TypeError, match="must be a str"):
        medlens.link(None)


def test_linking_loads_no_model():
    code = "import medlens, sys; medlens.link('so very wobbly'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"onnxruntime", "medlens.glance", "spacy"} & set(loaded)


@pytest.mark.parametrize(
    "marked",
    [
        "i have <[burning] when i pee> today",
        "some <[blood] in my stool> .",
        "bad <period [cramps]> again",
        "the [pain] is back",
        "no [appetite] today",
        "my knee , [pain] and back problems",
    ],
)
def test_neighbouring_words_complete_a_wording(marked):
    before, name, after = re.split(r"[][]", re.sub("[<>]", "", marked))
    whole = re.search("<(.*)>", re.sub(r"[][]", "", marked))
    assert name_of(widened(before.split(), name, after.split())) == name_of(
        whole[1] if whole else name
    )
