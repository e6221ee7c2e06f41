"""Whether some words name a blood relative of the patient, and which."""

from medlens.text.tokens import words_of

# The codes of HL7's RoleCode system.
_ROLES = {
    "MTH": "mother, mum, mom, mam, mummy, mommy, mama",
    "FTH": "father, dad, daddy, papa",
    "PRN": "parent, parents",
    "SIS": "sister, sisters, sis",
    "BRO": "brother, brothers, bro",
    "HSIS": "half sister",
    "HBRO": "half brother",
    "SIB": "sibling, siblings, twin",
    "DAUC": "daughter, daughters",
    "SONC": "son, sons",
    "CHILD": "child, children, kid, kids, baby, toddler",
    "GRMTH": "grandmother, grandma, granny, gran, nan, nana, grandmom",
    "GRFTH": "grandfather, grandpa, grandad, granddad",
    "GRPRN": "grandparent, grandparents",
    "GRNDSON": "grandson",
    "GRNDDAU": "granddaughter",
    "AUNT": "aunt, aunts, auntie, aunty",
    "UNCLE": "uncle, uncles",
    "COUSN": "cousin, cousins",
    "NIECE": "niece",
    "NEPHEW": "nephew",
    "FAMMEMB": "family, family history",
}
_CODES = {name: code for code, names in _ROLES.items() for name in names.split(", ")}
_STILL_BLOOD = "older younger elder eldest oldest youngest little big late own both two maternal"
_STILL_BLOOD += " paternal biological identical"
_OWN = frozenset(["my", "our", "the", "a"])
_ANOTHERS = frozenset(["his", "her", "their"])


def blood_relation(person: str, *, writer_is_patient: bool) -> str | None:
    """Any other word ("step", "in law", "wife's") leaves it unknown.

    So does "my mother" from someone who writes for another: she may be no kin of the patient.
    """
    words = [word for word in words_of(person) if word not in _STILL_BLOOD.split()]
    if words and words[0] in (_OWN if writer_is_patient else _ANOTHERS):
        words = words[1:]
    elif not writer_is_patient:
        return None
    return _CODES.get(" ".join(words).removeprefix("twin "))
