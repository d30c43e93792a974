"""The files of a run folder. Each appears whole or not at all, however the run ends."""

from __future__ import annotations

import json
import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ratecalc.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT = 1
REPORT = "result.json"

_DRAWING = threading.Lock()  # matplotlib has one parser of mathematics for all threads.


def write(path: Path, fill: Callable[[Path], object]) -> None:
    """`fill` writes a temporary file, which then replaces `path` in one step."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        path.parent.mkdir(exist_ok=True)
        fill(partial)
        with partial.open("r+b") as file:
            os.fsync(file)  # Some file systems report a full disk only now.
        partial.replace(path)
    except OSError as error:
        with suppress(OSError):
            partial.unlink()
        raise unwritable(path, error) from error


def unwritable(path: Path, error: OSError) -> InputError:
    return InputError(
        f"`out`: can't write {path} ({error.strerror}); "
        "what has finished is kept, and the same command resumes"
    )


def store(path: Path, content: dict[str, Any]) -> None:
    text = json.dumps(content, indent=2, default=str, allow_nan=False) + "\n"
    write(path, lambda partial: partial.write_text(text, encoding="utf-8"))


@contextmanager
def loaded(folder: Path, name: str) -> Iterator[Any]:
    """A file's JSON. An error in the `with` block is taken to mean that the file is damaged."""
    try:
        content = json.loads((folder / name).read_bytes())
        if content.get("format", FORMAT) != FORMAT:
            raise InputError(
                f"{folder} has format {content['format']!r}, "
                f"but this ratecalc reads format {FORMAT}"
            )
        yield content
    except InputError:
        raise
    except (OSError, ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{folder} is not a finished sweep: can't read {name}") from error


def store_report(path: Path, figure: Callable[[], Figure], content: dict[str, Any]) -> None:
    """Write figure.png, and then result.json, which marks the sweep as finished."""
    with _DRAWING:
        write(path / "figure.png", lambda partial: figure().savefig(partial, format="png"))
    store(path / REPORT, content)


def warn_of_other_report(path: Path) -> None:
    logging.getLogger("ratecalc").warning(
        "Warning: result.json and figure.png in %s stay those of its earlier sweep, "
        "which has results that this one leaves out; `figure` draws this one.",
        path,
    )
