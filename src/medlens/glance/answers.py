"""Reads a patient's short answer together with its question."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from medlens.glance.details import Statement
from medlens.glance.questions import Question
from medlens.glance.turns import Turn
from medlens.glance.words import has, pattern, stems
from medlens.text.findings import Place
from medlens.text.results import WITH_STATUS, Category, Cue, Span, Status

_FILLERS = r"[^\w👍👎]*(?:(?!uh[ -]h?uh)<<filler>>\W+)*"
_REPLY = (
    _FILLERS
    + r"(?:(?:i|i'm) +)?(?:(?P<unsure><<unsure>>)|(?P<no><<no>>)|(?P<yes><<yes>>|<<all_of_them>>))"
)
_REPLY_OR_I = _FILLERS + r"(?:(?P<no><<no>>)|(?P<yes><<yes>>))"
_ONLY = (
    rf"^{_FILLERS}(?:(?:<<yes>>|<<no>>)\W+)?(?:i (?:have |get )?|it's )?<<only>>"
    r"|\bonly(?:\W+<<filler>>)?\W*$|\b(?:that's (?:all|it)|nothing else)\W*$"
)
_ORDINALS = {"first": 0, "former": 0, "second": 1, "third": 2, "last": -1, "latter": -1}
_ORDINAL = (
    rf"(?P<not>(?:\bnot|\bno to|<<except>>) )?(?:\bthe |^)(?P<which>{'|'.join(_ORDINALS)})"
    r"(?P<two> (?:two|2))?(?: ones?)?(?P<no> no)?(?= *(?:[.,!]|$|and|but|not|only|yes|no\b))"
)
_GENERIC = "<<generic_medication>>|<<generic_procedure>>|<<generic_problem>>|allergies"
_NOT_A_REPLY = r" *\?| +(?:problem|worries|thanks|thank you|one|better|change|different|worse)\b"


class Reply(NamedTuple):
    """A bare yes, no or don't know."""

    kind: str
    place: Place


class Answered(NamedTuple):
    question: Question
    topic: Statement
    status: Status | None  # None where the answer does not settle it
    reply: Reply | None


def is_reply(span: Span) -> bool:
    """Whether a span is one that an earlier reading put on a bare answer."""
    return span.category in WITH_STATUS and bool(
        pattern("<<yes>>|<<no>>|<<all_of_them>>").fullmatch(span.text)
    )


def read_answer(asked: Sequence[Question], turns: Sequence[Turn]) -> Iterator[Answered]:
    """What an answer says of each topic that it does not name. A named one speaks for itself."""
    text = "\n".join(turn.text for turn in turns)
    spans = [span for turn in turns for span in turn.spans]
    topics = [(question, topic) for question in asked for topic in question.topics]
    unnamed = [not any(_names(span, topic) for span in spans) for _, topic in topics]
    if not any(unnamed):
        return
    reply = _reply(turns)
    pointed = _pointed_to(text, len(topics))
    several = len({stems(topic.span.text) for _, topic in topics}) > 1
    status = _status_of_the_rest(text, spans, reply, several, bool(pointed) or not all(unnamed))
    # One bare word cannot answer two different questions.
    one_question = all(question.follows_on and not question.is_open for question in asked[1:])
    for index, (question, topic) in enumerate(topics):
        own = pointed.get(index, status)
        # "Yes" may agree with a negative question, and "yeah, my dad does" is about someone else.
        misleads = question.is_negative or question.is_passed
        misleads |= has("relative", text) and not question.about
        if not one_question or not question.is_direct or (own == Status.PRESENT and misleads):
            own = None
        if unnamed[index]:
            yield Answered(question, topic, own, reply)


def _status_of_the_rest(
    text: str, spans: Sequence[Span], reply: Reply | None, several: bool, picks: bool
) -> Status | None:
    """The status of the topics that an answer leaves unnamed. It `picks` if it singles some out."""
    kind = reply.kind if reply else None
    rest = text.partition(reply.place.text)[2] if reply else text
    said = [span for span in spans if span.category in WITH_STATUS]
    affirms = any(span.status != Status.ABSENT for span in said or spans)
    only = pattern(_ONLY).search(text)
    if kind == "unsure" or has("unsure", text[:80]):
        return None
    if only and (picks or (said and kind == "no")) and (affirms or not spans):
        return Status.ABSENT
    if kind == "no":
        # "No, but my temperature was 39" and "no, only at night" may not be denials.
        goes_on = pattern(r"<<but>>\W+(?!<<no>>)\w").search(rest)
        qualified = goes_on and (affirms or not spans)
        return None if qualified or only or (affirms and (picks or not said)) else Status.ABSENT
    if kind == "yes" and has("all_of_them", text[:40]):
        return Status.PRESENT if picks or not has("negative", rest) else None
    if several or picks or has("negative", rest):
        return None
    return Status.PRESENT if kind == "yes" or _only_details(text, spans) else None


def with_exceptions_denied(text: str, spans: Sequence[Span]) -> list[Span]:
    """In the answer "all except the cough", the cough is what the patient does not have."""
    found = pattern(rf"{_FILLERS}(?:<<yes>>\W+)?<<all_of_them>>\W+(<<except>>) (?:the )?").match(
        text
    )
    return [
        span._replace(status=Status.ABSENT, cue=Cue(*found.span(1), found[1]))
        if found and span.start == found.end() and span.category in WITH_STATUS
        else span
        for span in spans
    ]


def _reply(turns: Sequence[Turn]) -> Reply | None:
    """The answer's yes or no. Both at once decide nothing, unless one corrects the other."""
    replies: list[Reply] = []
    for turn in turns:
        starts = [0, *(found.start() for found in pattern("<<correction>>").finditer(turn.text))]
        for start in dict.fromkeys(starts):
            while found := _reply_at(turn, start):
                corrects = has("correction", turn.text[start : found.place.start])
                corrects = corrects or bool(
                    pattern(r"\W*<<correction>>\W*$").match(turn.text, found.place.end)
                )
                replies = [found] if corrects else [*replies, found]
                start = found.place.end
    if len({reply.kind for reply in replies}) > 1:
        return Reply("unsure", replies[0].place)
    return replies[0] if replies else None


def _reply_at(turn: Turn, start: int) -> Reply | None:
    found = pattern(_REPLY).match(turn.text, start) or pattern(_REPLY_OR_I).match(turn.text, start)
    if (
        not found
        or not (kind := found.lastgroup)
        or pattern(_NOT_A_REPLY).match(turn.text, found.end())
    ):
        return None
    place = turn.place(*found.span(kind))
    for span in turn.spans:
        # The "no" of "no cough" and of "no appetite" answers nothing else.
        starts_span = span.start <= place.start and place.end < span.end
        leads = (
            span.status == Status.ABSENT
            and not turn.text[place.end : span.start].strip()
            and span.start >= place.end
        )
        if kind == "no" and (starts_span or leads):
            return None
    return Reply(kind, place)


def _names(span: Span, topic: Statement) -> bool:
    ours, theirs = stems(span.text), stems(topic.span.text)
    if span.category not in WITH_STATUS and topic.span.category in WITH_STATUS:
        return False
    if theirs and ours and (theirs <= ours or ours <= theirs):
        return True
    # Naming an allergy or a drug answers "any allergies?" and "any medicines?".
    generic = pattern(_GENERIC).search(topic.span.text)
    wanted = {
        topic.span.category,
        Category.MEDICATION if topic.span.category == Category.ALLERGY else None,
    }
    return bool(generic) and span.category in wanted and span.status == Status.PRESENT


def _pointed_to(text: str, count: int) -> dict[int, Status]:
    """The topics that "the first two, not the last" and its like point to, by position."""
    pointed: dict[int, Status] = {}
    for found in pattern(_ORDINAL).finditer(text[:200]) if count > 1 else ():
        first, size = _ORDINALS[found["which"].lower()], 2 if found["two"] else 1
        first = first if first >= 0 else count - size
        status = Status.ABSENT if found["not"] or found["no"] else Status.PRESENT
        pointed |= dict.fromkeys(range(first, first + size), status)
    return pointed


def _only_details(text: str, spans: Sequence[Span]) -> bool:
    """Whether an answer such as "since Tuesday" says yes by going straight to the particulars."""
    if not spans or any(span.category != Category.TIME for span in spans):
        return False
    return len(text.split()) <= sum(len(span.text.split()) for span in spans) + 2 and not has(
        "changed", text
    )
