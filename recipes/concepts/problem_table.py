"""The table of problems: the written ones, then the rarer names of ICD-10-CM and MeSH."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator

import published
import written

from medlens.concepts.files import NARROWER, Row
from medlens.concepts.keys import HEDGES, MODIFIERS, SITES, Reducer, key_of, split
from medlens.concepts.problems import RARE, VAGUE

MOST_WORDS = 5
# Left out are the chapters whose terms hold only in a setting: childbirth, injury, encounters.
_CHAPTERS = tuple("ABCDEFGHIJKLMNQR")
_DISEASE_TREES = ("C", "F03")
_ANIMAL_DISEASES = "C22"
_ASIDE = re.compile(
    r"\s*(\([^)]*\)|\[[^]]*\])|,? (NOS|not elsewhere classified)\b|,? unspecified\b[^,]*"
)
_NO_NAME = re.compile(
    r"(?i)\b(other|due to|with|without|classified|left|right|bilateral|or|score)\b|[,:]"
)


def _icd10_names() -> Iterator[tuple[str, str]]:
    for code in published.icd10_codes():
        for term in published.icd10_terms(code) if code.startswith(_CHAPTERS) else ():
            name = _ASIDE.sub("", term.removeprefix("Unspecified ")).strip()
            if name and not _NO_NAME.search(name):
                yield name, code


def _diseases() -> Iterator[published.Record]:
    for record in published.mesh():
        is_disease = any(tree.startswith(_DISEASE_TREES) for tree in record.trees)
        if is_disease and not any(tree.startswith(_ANIMAL_DISEASES) for tree in record.trees):
            yield record


def all_names() -> Iterator[str]:
    for problem in written.problems():
        yield from (problem.name, *problem.wordings)
    yield from written.vague()
    yield from (name for name, _ in _icd10_names())
    yield from (term for record in _diseases() for term in (record.heading, *record.terms))


def rows(reduce: Reducer, everyday: set[str]) -> list[Row]:
    def key(phrase: str) -> str:
        return key_of(reduce(split(phrase)))

    table, owners = [], {}
    for name, title, heading, wordings, kind in written.problems():
        keys = []
        for wording in (name, *wordings):
            if (each := key(wording)) and each not in owners:
                owners[each] = name
                keys.append(NARROWER * wording.startswith(NARROWER) + each)
            elif owners.get(each) != name:
                print(f"{wording!r} of {name!r} is already a wording of {owners.get(each)!r}")
        if not keys:
            raise SystemExit(f"{name!r} has no wording of its own")
        code = title and published.icd10_code(title)
        mesh = heading and published.mesh_by_heading()[heading.lower()].id
        table.append(Row(name, code, mesh, kind, ";".join(keys)))
    vague = sorted({key(phrase) for phrase in written.vague()} - owners.keys())
    table.append(Row("", "", "", VAGUE, ";".join(vague)))

    taken = {*owners, *vague}

    def is_free(name: str) -> bool:
        words = reduce(split(name))
        telling = words - MODIFIERS - HEDGES - SITES.keys()
        is_abbreviation = len(name) < 6 or name.isupper()
        is_ordinary = len(words - {"disease", "syndrome"}) == 1 and words <= everyday
        is_name = telling and len(words) <= MOST_WORDS and not is_abbreviation and not is_ordinary
        return bool(is_name) and key_of(words) not in taken

    table += _rare(table, key, is_free, everyday)
    return _with_short_names(table, everyday)


def _with_short_names(table: list[Row], everyday: set[str]) -> list[Row]:
    """ "Prader-Willi" is Prader-Willi syndrome, unless that could be the short name of two."""
    keys = {key.removeprefix(NARROWER): row for row in table for key in row.keys.split(";")}
    owners = defaultdict(set)
    for key, row in keys.items():
        rest = set(key.split()) - {"syndrome", "disease"}
        is_eponym = rest and all(len(w) > 4 and w not in everyday for w in rest)
        if is_eponym and key_of(rest) not in keys:
            owners[key_of(rest)].add(row)
    short = defaultdict(list)
    for key, rows in owners.items():
        if len(rows) == 1:
            short[rows.pop()].append(key)
    return [row._replace(keys=";".join([row.keys, *short[row]])) for row in table]


def _rare(
    table: list[Row], key: Callable[[str], str], is_free: Callable[[str], bool], everyday: set[str]
) -> list[Row]:
    coded = defaultdict(list)
    for name, code in _icd10_names():
        if is_free(name):
            coded[key(name)].append((len(code), code, name))
    # A name that stands under two categories needs its context.
    icd10 = {k: min(each)[1:] for k, each in coded.items() if len({c[:3] for _, c, _ in each}) == 1}
    # A MeSH term leads to the written concept of its heading, where that has the same meaning.
    by_key = {k.removeprefix(NARROWER): row for row in table for k in row.keys.split(";")}

    keys_of: dict[tuple[str, str, str], list[str]] = defaultdict(list)
    seen = set()
    diseases = list(_diseases())
    names = [(record, record.heading) for record in diseases]
    # In any order, a term of ordinary words is too easily met by chance: "Sore, Bed".
    terms = ((record, term) for record in diseases for term in record.terms)
    names += [(record, term) for record, term in terms if not set(split(term)) <= everyday]
    for record, name in names:
        if not is_free(name) or (each := key(name)) in seen:
            continue
        seen.add(each)
        heading = key(record.heading)
        if each in icd10:
            code, title = icd10[each]
            keys_of[_plain(title), code, record.id].append(each)
        elif (row := by_key.get(heading)) and row.name:
            keys_of[row[:3]].append(NARROWER + each)
        else:
            code, title = icd10.get(heading, ("", _uninverted(record.heading)))
            keys_of[_plain(title), code, record.id].append(NARROWER * (each != heading) + each)
    for each, (code, title) in icd10.items():
        if each not in seen:
            keys_of[_plain(title), code, ""].append(each)
    return [Row(*concept, RARE, ";".join(keys)) for concept, keys in keys_of.items()]


def _uninverted(heading: str) -> str:
    """ "Anemia, Aplastic" is aplastic anemia."""
    parts = heading.split(", ")
    return heading if re.search(r", (Type )?\d", heading) else " ".join(reversed(parts))


def _plain(name: str) -> str:
    return " ".join(word if word.isupper() else word.lower() for word in name.split())
