import re


def iso_date(written: str) -> str | None:
    """HL7's "20240301120000" as "2024-03-01"."""
    parts = re.match(r"(\d{4})(\d\d)?(\d\d)?", written)
    return "-".join(filter(None, parts.groups())) if parts else None
