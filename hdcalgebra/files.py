"""Reading and writing files, and finding the ones that ship with the package."""

import os
from pathlib import Path

from hdcalgebra.errors import InputError, TooLarge


def read_text(path: Path, limit: int) -> str:
    """The text of a UTF-8 file of at most `limit` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise TooLarge(f"{path} is larger than the limit of {limit:,} bytes.")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 at byte {error.start}. Save it as UTF-8.") from None


def write_atomically(path: Path, content: str | bytes) -> None:
    """Write a file whole or not at all."""
    draft = path.parent / f".{path.name}.{os.getpid()}.tmp"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def shipped(folder: str) -> Path:
    """A top-level folder of the checkout, which a wheel carries inside the package."""
    package = Path(__file__).parent
    in_wheel = package / "_shipped"
    return (in_wheel if in_wheel.is_dir() else package.parent) / folder
