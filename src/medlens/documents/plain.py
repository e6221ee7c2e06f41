from medlens.documents.decoding import decode
from medlens.documents.source import Items, Source
from medlens.documents.texts import one_text
from medlens.text.document import Document


def read(source: Source) -> Items:
    return one_text(source, Document(decode(source.whole(), source.charset)))
