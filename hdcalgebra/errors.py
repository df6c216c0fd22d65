"""The errors that hdcalgebra raises."""

from collections.abc import Iterable
from difflib import get_close_matches

_CONTEXT = 36  # characters shown on each side of a marked place


class Error(Exception):
    """Base of every error that hdcalgebra raises on purpose."""


class InputError(Error, ValueError):
    """Input that cannot be read. With `text` and `span`, the message marks the place."""

    def __init__(self, message: str, text: str = "", span: tuple[int, int] | None = None) -> None:
        self.message = message
        if span is not None:
            start, stop = span[0], min(span[1], span[0] + 2 * _CONTEXT)
            before = ("..." if start > _CONTEXT else "") + text[max(0, start - _CONTEXT) : start]
            after = text[start : stop + _CONTEXT] + ("..." if len(text) > stop + _CONTEXT else "")
            line = "".join(c if c.isprintable() else " " for c in before + after)
            message += f"\n    {line}\n    {' ' * len(before)}{'^' * max(1, stop - start)}"
        super().__init__(message)


class NoMeaning(InputError):
    """Text that uses an operation which the chosen model lacks."""


class DefinitionError(Error, ValueError):
    """A model definition outside what the engine reads."""


class TooLarge(Error):
    """Input past a stated limit, or work past a stated budget."""


class Unsupported(Error):
    """A well-formed request outside what an engine handles."""


class Undefined(Error, ArithmeticError):
    """A term without a value, such as a division by zero."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The sentence ' Did you mean ...?' if a known word is close, and otherwise nothing."""
    spellings = {name.lower(): name for name in known}
    close = get_close_matches(word[:100].lower(), spellings, n=1)
    return f" Did you mean {spellings[close[0]]!r}?" if close else ""
