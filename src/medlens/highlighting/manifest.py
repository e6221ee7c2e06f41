"""What a model's folder says of itself: its method, its language, its heads and their labels."""

from pathlib import Path
from typing import Any

from medlens.highlighting import outputs
from medlens.text.folders import StrPath, read_manifest
from medlens.text.language import ENGLISH

FORMAT = 2
SHIPPED = Path(__file__).parent / "model"


def new_manifest(
    method: str,
    threshold: float,
    heads: outputs.Heads = outputs.MARK_ONLY,
    language: str = ENGLISH,
) -> dict[str, Any]:
    described = {"method": method, "language": language, "threshold": threshold, "heads": heads}
    return {"format": FORMAT, **described}


def manifest_of(folder: StrPath) -> dict[str, Any]:
    """With what format 1 left unsaid filled in."""
    manifest = read_manifest(folder, "model", FORMAT)
    if manifest["format"] == 1:
        only_marks = manifest.get("shape", {}).get("outputs", 1) == 1
        heads = outputs.MARK_ONLY if only_marks else outputs.FORMAT_1_HEADS
        manifest |= {"language": ENGLISH, "heads": heads}
    return manifest
