"""Files in, documents out."""

from medlens.documents.alert_phrases import read_alert_phrases
from medlens.documents.glossary import read_glossary
from medlens.documents.pages.drawing import draw_page
from medlens.documents.reader import read
from medlens.documents.source import Skipped

__all__ = ["Skipped", "draw_page", "read", "read_alert_phrases", "read_glossary"]
