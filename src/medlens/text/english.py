"""The English words, everyday and medical, that `recipes/english_words.py` lists."""

from functools import cache
from pathlib import Path

PATH = Path(__file__).with_name("english.words")


@cache
def english_words() -> frozenset[str]:
    return frozenset(PATH.read_text("utf-8").split())
