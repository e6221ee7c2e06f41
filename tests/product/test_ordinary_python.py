import multiprocessing
import pickle

import pandas as pd
import pytest

import medlens

TEXTS = ["denies dyspnea", "no fever, s/p CABG"]


def test_a_pool_maps_jobs_that_have_already_been_used():
    clinic = medlens.Explainer.load(glossary=[medlens.Entry(("dyspnea",), ("puffed",))])
    jobs = [
        medlens.explain,
        medlens.highlight,
        clinic.explain,
        medlens.Highlighter.load().highlight,
    ]
    expected = [list(map(job, TEXTS)) for job in jobs]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert [pool.map(job, TEXTS) for job in jobs] == expected


def test_the_shipped_models_are_not_copied_into_a_pickle():
    assert len(pickle.dumps((medlens.Highlighter.load(), medlens.explain))) < 2000


@pytest.mark.parametrize("job", ["highlight_many", "explain_many"])
def test_a_missing_value_is_named_with_its_type(job):
    with pytest.raises(TypeError, match=f"item 2 of {job} must be a str, not float"):
        list(getattr(medlens, job)(pd.Series([*TEXTS, float("nan")])))
