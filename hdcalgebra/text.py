"""Keeps a user's text harmless and short, in a terminal and in Markdown."""

import re


def printable(text: str) -> str:
    """Text with control characters escaped, so that it stays text in a terminal."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def escaped(text: str) -> str:
    """Text that stays text in Markdown."""
    return re.sub(r"[\\`*\[\]<>&|$~#]|\b_|_\b", r"\\\g<0>", text)


def escaped_around_code(text: str) -> str:
    """Markdown in which what stands between backticks is code, and the rest stays text."""
    parts = re.split("(`[^`]*`)", text)
    return "".join(part if k % 2 else escaped(part) for k, part in enumerate(parts))


def clipped(text: str, most: int = 240) -> str:
    """The first `most` characters, with dots if there are more."""
    return text if len(text) <= most else f"{text[:most]} ..."
