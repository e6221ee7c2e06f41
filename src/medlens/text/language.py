"""Whether a text is clearly not English.

Language detectors misread fragments, typos and drug lists, so one is only asked about a text most
of whose words are unknown. A short message is judged by the common words of telltales.toml.
"""

import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from medlens.text.edits import edits
from medlens.text.english import english_words
from medlens.text.tokens import URL, TokenCache, is_word, normalize, tokenize

ENGLISH = "en"
FEWEST_WORDS = 20

_SAMPLE = 200
_LONGEST_SAMPLE = 4000  # characters
_CONFIDENCE = 0.95
_ONLY_ENGLISH = frozenset(
    {"the", "and", "with", "you", "have", "that", "this", "it", "she", "what", "but", "not", "my"}
    | {"for", "of", "to", "been", "from", "when", "are", "can", "there", "about", "would", "they"}
)
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]")  # Thai, Lao, Japanese, Chinese
_LAST_LATIN = "\u036f"
_LONGEST_WORD = 30
# On a few words, the detector confuses these with Russian, Arabic and Hindi.
_UNLIKELY = frozenset({ENGLISH, "kk", "ky", "mn", "be", "mk", "ug", "ps", "ku", "mr", "ne"})


def language_of(message: str) -> str:
    """The ISO 639-1 code of one message, however short. "en" also stands for unclear."""
    return language_of_tokens(tokenize(message).texts)


def language_of_tokens(tokens: Sequence[str]) -> str:
    sample = tokens[:: len(tokens) // _SAMPLE + 1]
    if len(_ONLY_ENGLISH.intersection(sample)) > 2 + len(sample) // 50:
        return ENGLISH
    if not any(map(_may_be_foreign.__getitem__, sample)):
        return ENGLISH
    words = list(filter(None, map(_spellings.__getitem__, sample)))
    if len(words) >= FEWEST_WORDS and (language := detect(tokens, _is_english)) != ENGLISH:
        return language
    return _by_script(words) or _by_telltales(words) or _by_detector(words) or ENGLISH


def detect(tokens: Sequence[str], is_english: Callable[[str], bool]) -> str:
    """The language of a longer text, where "en" also stands for short or unclear."""
    step = len(tokens) // _SAMPLE + 1
    sample = tokens[::step]
    if len(_ONLY_ENGLISH.intersection(sample)) > 2 + len(sample) // 50:
        return ENGLISH
    text = " ".join(sample)[:_LONGEST_SAMPLE]
    # Scripts without spaces run about two characters to a word.
    unspaced = 0 if text.isascii() else len(_UNSPACED.findall(text)) // 2
    if len(tokens) + unspaced < FEWEST_WORDS or sum(map(is_word, sample)) + unspaced < FEWEST_WORDS:
        return ENGLISH
    # Short words look alike in many languages, so only longer ones and other scripts count.
    telling = [word for word in sample if word[0].isalpha() and (len(word) > 3 or word > "\u0370")]
    if 2 * sum(map(is_english, telling)) >= len(telling):
        return ENGLISH
    return _detected(text.lower()) or ENGLISH


def _by_script(words: list[str]) -> str | None:
    """A lone Greek letter, as in "β blocker" or "50 μg", is no word of another script."""
    other = [word for word in words if _is_other_script(word)]
    letters = sum(map(len, other)) + len(_UNSPACED.findall("".join(other)))
    if 2 * letters <= sum(map(len, words)):
        return None
    ranked = _identifier().rank(" ".join(other * 2)[:_LONGEST_SAMPLE])
    return next(str(language) for language, _ in ranked if language not in _UNLIKELY)


def _is_other_script(word: str) -> bool:
    return all(map(_LAST_LATIN.__lt__, word[:2])) and (len(word) > 1 or word > "\u03ff")


def _by_telltales(words: list[str]) -> str | None:
    """The language that lists the most words, if that is more than English alone accounts for."""
    listed = [_telltales().get(_unaccented(word), ()) for word in words]
    counts = Counter(language for languages in listed for language in languages)
    for language, count in counts.most_common(1):
        own = [word for word, each in zip(words, listed, strict=True) if language in each]
        english = sum(map(_is_english, words)) - sum(map(_is_english, own))
        unknown = [word for word in own if not _is_english(word)]
        # One short word could be a typo or an abbreviation, unless others bear it out.
        is_sure = any(len(word) > 3 for word in unknown) or (bool(unknown) and count > 1)
        if not english and count > 1 and not all(map(_is_english, words)):
            # Listed words, and no English one, stand around a word that nobody lists.
            is_sure |= max(map(len, own)) > 3 or any(map(_is_strange, words[:FEWEST_WORDS]))
        if is_sure and count > english and 3 * count >= len(words):
            return language
    return None


def _by_detector(words: list[str]) -> str | None:
    """For a few words, most of which are neither English nor a typo of it."""
    fewest = 4 if all(map(str.isascii, words)) else 2
    unknown = [word for word in words if not _is_english(word)]
    if len(unknown) < fewest or 3 * len(unknown) < 2 * len(words):
        return None
    strange = [word for word in unknown[:FEWEST_WORDS] if _is_strange(word)]
    if 2 * len(strange) < min(len(words), FEWEST_WORDS):
        return None
    return _detected(" ".join(words)[:_LONGEST_SAMPLE])


def _is_strange(word: str) -> bool:
    """Whether it is neither English, nor at edit distance 1 from it, nor a short abbreviation."""
    if _is_english(word) or not word.isascii():
        return not _is_english(word)
    return 3 < len(word) <= _LONGEST_WORD and english_words().isdisjoint(edits(word))


def _spelling(token: str) -> str:
    """A word in lower case and without apostrophes; empty for any other token."""
    form = normalize(token)
    return form.replace("'", "") if form[0].isalpha() and form != URL else ""


def _is_english(token: str) -> bool:
    return _spellings[token] in english_words()


def _unaccented(word: str) -> str:
    letters = word if word.isascii() else unicodedata.normalize("NFD", word)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


_spellings = TokenCache(_spelling)
_may_be_foreign = TokenCache(lambda token: bool(_spellings[token]) and not _is_english(token))


@cache
def _telltales() -> dict[str, list[str]]:
    """The languages that list each word."""
    lists = tomllib.loads(Path(__file__).with_name("telltales.toml").read_text("utf-8"))
    languages: dict[str, list[str]] = {}
    for language, words in lists.items():
        for word in dict.fromkeys(words.split()):
            languages.setdefault(word, []).append(language)
    return languages


def _detected(text: str) -> str | None:
    language, confidence = _identifier().classify(text)
    return str(language) if confidence >= _CONFIDENCE else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_pickled_model(MODEL_FILE, norm_probs=True)
