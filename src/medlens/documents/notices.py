"""What a reader is told is missing from a text. docs/files.md lists the codes."""

from medlens.errors import MedlensError
from medlens.text.document import Notice

STRUCK = Notice("text that was deleted or struck out", "struck")
HIDDEN = Notice("hidden text", "hidden")
PICTURE = Notice("a picture", "picture")
EMBEDDED = Notice("an embedded page, chart or file", "attachment")
DOUBTFUL = Notice("the words marked [?], which are unclear in the picture", "doubtful")
WITHDRAWN = Notice("a part that was withdrawn or entered in error", "withdrawn")


def of(problem: MedlensError) -> Notice:
    return Notice(str(problem), problem.code)
