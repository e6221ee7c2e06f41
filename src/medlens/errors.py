"""The errors that medlens raises for a user's mistake."""

from collections.abc import Iterator
from contextlib import contextmanager


class MedlensError(ValueError):
    """Bad input. The message is one line that names the cause and never quotes patient text.

    `code` names the kind of cause, so that a page can word it in its own language.
    """

    def __init__(self, message: str = "", code: str = "other") -> None:
        super().__init__(message)
        self.code = code


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional package into its install command."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MedlensError(
            f'{error.name} is not installed; in the medlens folder, run: pip install ".[{extra}]"',
            f"needs-{extra}",
        ) from None
