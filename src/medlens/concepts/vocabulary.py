"""Every word known to be spelt right, with its lemma."""

from collections.abc import Mapping
from functools import cache

from medlens.concepts.files import read_lines


@cache
def lemmas() -> Mapping[str, str]:
    pairs = (line.partition("\t") for line in read_lines("lemmas.tsv"))
    return {word: lemma or word for word, _, lemma in pairs}
