"""What a doctor's turn asks."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from medlens.glance.details import Statement, detail_of, statements
from medlens.glance.people import Owner, key_of
from medlens.glance.turns import Turn
from medlens.glance.words import has, only, pattern
from medlens.text.findings import Place
from medlens.text.results import WITH_STATUS, Category, Span, Status

_OPENING = r"\W*(?:(?:<<leading_in>>)\W+)*"
_ASKS = (
    _OPENING + r"(?:<<auxiliary_question>> +(?:you|u|he|she|it|there|the|your|they|any\w*)\b|any\b)"
)
_IS_OPEN = (
    r"(?:^|[,;:])" + _OPENING + r"(?:(?:in|on|for|at|since) )?<<open_question>>(?! you(?! *\?))"
)
_PRESUPPOSED = r"<<presupposing>> +(?:(?!<<linking>>|any\b|or\b|and\b|you\b)\w+ +){0,2}$"
_SET_ASIDE = r"<<setting_aside>>(?:(?!<<auxiliary_question>> +you|\bany)[^,;])*$"
_OTHERS = (
    r"(?<!to )(?<!or )(?<!ing )(?<!harm )(?<!hurt )<<somebody>>"
    r"(?! +(?:ever +)?(?:told|said|mention|diagnos))"
    r"|(?:your|the) +(?:\w+ +)?<<relative>>|\bfamily\b"
)
_COMPLEMENT = r" +(?:with|in|on|when) +(?:(?:your|the) +)?\w+"
_ASIDE = 5  # words
_GENERIC = {
    "generic_medication": Category.MEDICATION,
    "generic_problem": Category.PROBLEM,
    "generic_procedure": Category.PROCEDURE,
}


class Question(NamedTuple):
    place: Place
    topics: list[Statement]  # what it asks the presence of
    given: list[Statement]  # what it takes for granted
    is_open: bool  # how, when, where: not answered by yes or no
    is_negative: bool
    is_direct: bool  # yes means present and no means absent
    follows_on: bool  # "Any chills?", which only lengthens the question before it
    about: Owner | None  # the relative or contact that it asks about
    is_passed: bool = False  # the doctor spoke on, so that a yes may be to that


def questions(turns: Sequence[Turn]) -> list[Question]:
    """Without the likes of "OK?", which ask nothing."""
    found = (question for turn in turns for question in _questions(turn))
    asked = [question for question in found if not only("leading_in", question.place.text)]
    if asked:
        message, _, end, _ = asked[-1].place
        later = [
            turn.text[end * (turn.number == message) :] for turn in turns if turn.number >= message
        ]
        if len(pattern("<<leading_in>>").sub("", " ".join(later)).split()) > _ASIDE:
            return [question._replace(is_passed=True) for question in asked]
    return asked


def _questions(turn: Turn) -> Iterator[Question]:
    for start, end in turn.sentences:
        place = turn.place(start, end)
        text = place.text
        is_open = bool(pattern(_IS_OPEN).search(text))
        if (
            "?" not in text[-4:]
            and not pattern(_ASKS).match(text)
            and (not is_open or text[-1:] == ".")
        ):
            continue
        found = _statements(turn, place)
        given = [
            each for each in found if _is_given(turn.text[place.start : each.span.start], each)
        ]
        topics = [each for each in found if each not in given]
        rest = text
        for each in topics:
            rest = rest.replace(each.span.text, " ")
        rest = pattern(r"^\W*no[,.]|<<courtesy>>").sub("", rest)
        person = pattern(_OTHERS).search(turn.fluent, place.start, place.end)
        yield Question(
            place,
            topics=[] if is_open else topics,
            given=found if is_open else given,
            is_open=is_open,
            is_negative=has("negative", rest),
            is_direct=not has("not_about_presence", pattern(f"^{_OPENING}").sub("", rest)),
            follows_on=bool(pattern(_OPENING + "<<follow_on>>").match(text))
            or len(rest.split()) < 3,
            about=person and Owner(key_of(person[0].split()[-1]), turn.place(*person.span())),
        )


def _statements(turn: Turn, place: Place) -> list[Statement]:
    """The findings that a question names, with their details."""
    spans = [span for span in turn.spans if place.start <= span.start < place.end]
    spans = [
        span._replace(status=Status.PRESENT, cue=None) for span in spans if span.text != "other"
    ]
    for name, category in _GENERIC.items():
        word = pattern(f"<<{name}>>").search(turn.text, place.start, place.end)
        if word and not any(span.category in WITH_STATUS for span in spans):
            spans = [span for span in spans if span.end <= word.start() or word.end() <= span.start]
            spans.append(Span(*word.span(), word[0], category, Status.PRESENT, 1.0))
    spans = list(_whole(turn, sorted(spans)))
    found, _ = statements(Turn(turn.number, turn.text, spans))
    # "Is it itchy?" and "Has it spread to your legs?" ask about a detail.
    lone = [span for span in spans if span.category == Category.SEVERITY]
    sites = [detail_of(turn, span) for span in spans if span.category == Category.ANATOMY]
    return found or [Statement(span, sites, []) for span in lone]


def _whole(turn: Turn, spans: Sequence[Span]) -> Iterator[Span]:
    """A no denies only the "other pain", or only the "problems with your speech"."""
    done = 0
    for span in spans:
        start, end = span.start, span.end
        if done and pattern(r" +in +(?:your|the) +").fullmatch(turn.fluent, done, start):
            span = span._replace(category=Category.ANATOMY)  # "blood in your vomit"
        if other := pattern(r"\b(?:other|new|more|further) +$").search(turn.text, done, start):
            start = other.start()
        if only("vague_problem", span.text) and (
            more := pattern(_COMPLEMENT).match(turn.fluent, end)
        ):
            end = (turn.span_at(more.end() - 1) or span._replace(end=more.end())).end
        if start >= done:
            yield span._replace(start=start, end=end, text=turn.text[start:end])
            done = end


def _is_given(before: str, statement: Statement) -> bool:
    # Illnesses that take "the" are still asked about: "have you had the flu?"
    asked = pattern(r"\b(?:had|have|got|get|on|take|taking|tried) +the +$").search(before)
    if asked and not pattern(r"\bstill\b").search(before):
        return statement.span.category == Category.MEDICATION and "pill" not in statement.span.text
    still = pattern(r"\bstill +(?:have|got|having|getting) +\w+ +$").search(before)
    return not still and bool(pattern(f"{_PRESUPPOSED}|{_SET_ASIDE}").search(before[-120:]))
