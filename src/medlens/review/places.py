"""What is offered for a clicked word: its candidates, each tied to the sense that it is for."""

from collections.abc import Iterable

from medlens.errors import MedlensError
from medlens.explainer import Explainer
from medlens.explaining.senses import is_abbreviation
from medlens.papers.lay_words.candidates import Shortlist
from medlens.review.records import Choice, Conflict, Kind, Place, storable
from medlens.text.entries import Entry
from medlens.text.language import ENGLISH
from medlens.text.results import Sense, Suggestion, Term

LONGEST_WORDING = 200


def place_at(text: str, offset: int, explainer: Explainer) -> Place:
    page = explainer.page(text)
    if (found := page.at(offset)) is None:
        raise MedlensError("there is no word at that place")
    note = page.difficult()
    glossary = explainer.lexicon(note.language if note.supported else ENGLISH).glossary
    key = glossary.language.key(found.text)
    base = glossary.base_key(key) if note.supported else None
    listing = glossary.find(base, found.text) if base else None
    entries = [entry for entry, _ in listing.senses] if listing else []

    listed = [each for each in found.candidates if each.place is not None]
    listed.sort(key=lambda each: each.place or 0)
    sense_of = _senses_by_wording(entries, found)
    named = [each.expansion for each in entries if each.wordings] or sense_of.values()
    senses = tuple(dict.fromkeys(filter(None, named)))
    read = {sense_of.get(each.text) for each in listed}
    # The context may have been misread, so the other senses are offered too.
    others = (each.wordings[0] for each in entries if each.wordings)
    suggestions = {each.text: Suggestion(each.text, each.source, 0) for each in listed}
    more = tuple(Sense(wording) for wording in others if wording not in suggestions)
    offered = page.shortlist(Term(*found[:3], 0, tuple(suggestions.values()), senses=more))

    written = " ".join(found.text.split())
    unnamed = None if senses else ""
    read_as = read.pop() if senses and len(read) == 1 else unnamed
    candidates = [
        it._replace(expansion=sense_of.get(it.text, unnamed)) for it in offered.candidates
    ]
    # Neither the paper's scores nor a ranker knows of senses, so the one that was read goes first.
    candidates.sort(key=lambda each: bool(read_as) and each.expansion != read_as)
    return Place(
        found.start,
        found.end,
        note.language,
        base or key,
        listing.term if listing else written if is_abbreviation(written) else written.lower(),
        read_as,
        senses,
        tuple(candidates),
    )


def _senses_by_wording(entries: Iterable[Entry], found: Shortlist) -> dict[str, str]:
    senses = {wording: entry.expansion or "" for entry in entries for wording in entry.wordings}
    # Where the glossary lacks an abbreviation, the note itself may spell it out.
    return senses or {each.text: each.expansion for each in found.candidates if each.expansion}


def checked(choice: Choice, place: Place) -> Choice:
    """The choice as it is stored. A typed wording that was on the list is that candidate."""
    if choice.kind in (Kind.ORIGINAL, Kind.UNKNOWN):
        return Choice(choice.kind, None, place.read_as)
    wording = " ".join(storable(choice.wording or "").split())
    if choice.sense and choice.sense not in place.senses:
        raise MedlensError("that is not one of the term's meanings")
    sense = choice.sense if place.senses else ""
    if sense == "" and len(place.senses) == 1:
        (sense,) = place.senses
    for each in place.candidates:
        if each.text.casefold() == wording.casefold():
            return Choice(Kind.CANDIDATE, each.text, each.expansion or sense)
    if choice.kind == Kind.CANDIDATE:
        raise Conflict("the wordings on offer have changed; choose again")
    if not (any(map(str.isalnum, wording)) and wording.isprintable()):
        raise MedlensError("a wording must be words, with no hidden characters")
    if len(wording) > LONGEST_WORDING or ";" in wording:  # which parts wordings in a glossary
        raise MedlensError(f"give one wording, of up to {LONGEST_WORDING} characters and no ;")
    return Choice(Kind.OTHER, wording, sense)


def class_of(place: Place, choice: Choice) -> int:
    """The paper's class: 1 the first candidate, 2 a later one, 3 typed, and 4 no wording."""
    if choice.kind == Kind.CANDIDATE:
        return 1 if choice.wording == place.candidates[0].text else 2
    return 3 if choice.kind == Kind.OTHER else 4
