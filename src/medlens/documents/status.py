"""A document's status, as its reader must be told it."""

import re

from medlens.documents.source import Skipped

OF_HL7_V3 = {
    **dict.fromkeys(("active", "new"), "preliminary"),
    "nullified": "entered-in-error",
}
# FHIR's and HL7's codes, without those of a finished document (current, final, completed).
_LABELS = {
    **{code: code for code in ("superseded", "preliminary", "partial", "cancelled", "stopped")},
    **{code: code for code in ("amended", "corrected", "appended", "in progress", "on hold")},
    **dict.fromkeys(("registered", "preparation", "draft", "unsigned"), "preliminary"),
    **dict.fromkeys(("pended", "incomplete", "unverified", "interim"), "preliminary"),
    **dict.fromkeys(("retired", "void", "voided", "rescinded"), "withdrawn"),
    **dict.fromkeys(("deprecated", "withdrawn", "retracted", "deleted", "revoked"), "withdrawn"),
    **dict.fromkeys(("replaced", "obsolete"), "superseded"),
    **dict.fromkeys(("held", "suspended"), "on hold"),
    **{"modified": "amended", "aborted": "stopped", "canceled": "cancelled"},
    **{"addended": "appended", "superceded": "superseded"},
    "not done": "about something that was not done",
}
_ERRORS = ("entered in error", "in error", "erroneous", "nullified")


def label(*codes: str | None) -> str | None:
    """Raises `Skipped` for a document that must not be read."""
    if not any(codes):
        return None
    if any(map(is_error, codes)):
        raise Skipped("skipped, because it was entered in error", "entered-in-error")
    labels = (_LABELS.get(_words(code)) for code in codes)
    return " and ".join(dict.fromkeys(filter(None, labels))) or None


def is_error(code: str | None) -> bool:
    return code is not None and _words(code) in _ERRORS


def _words(code: str | None) -> str:
    return re.sub("[-_]", " ", code or "").lower()
