"""The table of medicines: the written ones, then the drug glossary's, then MeSH's."""

import re
from collections import defaultdict
from collections.abc import Iterator

import published
import written
from rapidfuzz import process
from rapidfuzz.distance import OSA

from medlens.concepts.files import DATA, Row
from medlens.concepts.keys import split
from medlens.concepts.medicines import medicine_key

GLOSSARY = DATA.parents[1] / "explaining/data/en/drugs.txt"
_SALTS = ("", " hydrochloride", " sodium", " sulfate", " calcium", " acetate", " mesylate")
_SALTS += (" maleate", " tartrate", " succinate", " citrate", " bromide", " potassium", " fumarate")
_SALTS += (" phosphate", " xinafoate", " dimesylate", " dihydrochloride", " etabonate", "s")
_WORD = re.compile(r"[A-Za-z]{6,20}")
_NAME = re.compile(r"[A-Za-z][A-Za-z -]{4,30}")


def _key(name: str) -> str:
    return medicine_key(split(name))


def _named() -> Iterator[tuple[str, list[str], str]]:
    """A generic name (none for a product that is not surely one), other names, a MeSH heading."""
    for name, others, heading in written.cells(written.HERE / "medicines.txt", 3):
        if name.startswith("!"):
            yield "", written.listed(name[1:]), "-"
        else:
            yield name, written.listed(others), heading
    for (line,) in list(written.cells(GLOSSARY, 1))[1:]:
        first, *others = written.listed(line)
        brands = [name for name in (first, *others) if not name[0].islower()]
        # A line that starts with a brand may join several drugs of one use.
        yield (first, others, "") if first[0].islower() else ("", brands, "-")


def _is_same(generic: str, substance: str, owners: dict[str, str]) -> bool:
    return _key(substance).startswith(_key(generic)) or owners.get(_key(substance)) == generic


def rows(everyday: set[str]) -> list[Row]:
    records = [r for r in published.mesh() if any(tree.startswith("D") for tree in r.trees)]
    by_term = {term.lower(): record for record in reversed(records) for term in record.terms}
    by_heading = published.mesh_by_heading()
    drugbank, drug_of = published.drug_names()

    def record_of(name: str) -> published.Record | None:
        name = name.lower()
        found = (by_heading.get(name + salt) for salt in _SALTS)
        # A descriptor's terms may be narrower than it, but are then drugs of its kind.
        return next(filter(None, found), by_term.get(name))

    owners: dict[str, str] = {}
    mesh: dict[str, published.Record | None] = {}
    for name, others, heading in _named():
        name = owners.get(_key(name)) or name  # the glossary's "cyanocobalamin" is vitamin B12
        if name not in mesh:
            by_name = record_of(name) if not heading else None
            mesh[name] = by_heading[heading.lower()] if heading not in ("", "-") else by_name
        for each in filter(None, map(_key, (name, *others))):
            owners.setdefault(each, name)
    common = set(mesh)

    for name in sorted(drugbank):
        record = record_of(name) if _NAME.fullmatch(name) and name not in everyday else None
        if record and _key(name) not in owners:
            owners[_key(name)] = owner = owners.get(_key(record.heading)) or name
            mesh.setdefault(owner, record)
    # MeSH lists brands and other countries' names, but also related drugs: two tables must agree.
    for name, record in mesh.items():
        for term in record.terms if record else ():
            is_same = drug_of.get(term.lower()) == drug_of.get(name.lower(), [name])
            if is_same and _NAME.fullmatch(term) and term.lower() not in everyday:
                owners.setdefault(_key(term), name)

    # Any other substance that is spelt like a common medicine must not be corrected into it.
    lures = [key for key, name in owners.items() if name in common]
    others = [(term, r.heading) for r in records for term in (r.heading, *r.terms)]
    others += [(name, drugs[0]) for name, drugs in drug_of.items()]
    for term, substance in others:
        if _WORD.fullmatch(term) and (key := term.lower()) not in owners:
            near = process.extractOne(key, lures, scorer=OSA.distance, score_cutoff=2)
            if near and not _is_same(owners[near[0]], substance, owners):
                owners[key] = ""

    keys_of = defaultdict(list)
    for key, name in owners.items():
        keys_of[name].append(key)
    return [
        Row(name, "", mesh[name].id if mesh[name] else "", kind, ";".join(keys))
        for name, keys in keys_of.items()
        for kind in ["common" if name in common else "rare"]
    ]
