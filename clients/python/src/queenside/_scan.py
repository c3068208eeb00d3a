"""The rows of `queenside eval`, from files straight to Arrow."""

import glob
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import timedelta
from difflib import get_close_matches
from typing import Any

import pyarrow as pa

from queenside import _native
from queenside._errors import InputError

_Path = str | os.PathLike[str]

_OF_WRITING = ("output", "format", "rejects", "resume")
# By keyword: its flag, and whether that takes a value.
_FLAGS = {
    "servers" if flag == "server" else flag.replace("-", "_"): (f"--{flag}", takes_value)
    for flag, takes_value in _native.eval_flags()
    if flag not in _OF_WRITING
}
_KEYWORDS = {flag: keyword for keyword, (flag, _) in _FLAGS.items()}


def scan(paths: _Path | Iterable[_Path], **options: Any) -> pa.RecordBatchReader:
    """Reads files, folders or patterns such as `games/*.pgn`, and gives the rows of `eval`.

    The options are its flags, such as `plies=True`, `mate=2` or `only=["checkmate"]`, and `servers`
    names a fleet. The reader holds only a few batches, and can be read once. A damaged file raises
    an `InputError` after its good rows.
    """
    words = [word for keyword, value in options.items() for word in _words(keyword, value)]
    batches = _batches([*words, "--", *_files(paths)])
    return pa.RecordBatchReader.from_batches(next(batches).schema, batches)


def _files(paths: _Path | Iterable[_Path]) -> list[str]:
    """It does for each what a shell would."""
    files = []
    for path in [paths] if isinstance(paths, str | bytes | os.PathLike) else paths:
        name = os.path.expanduser(os.fsdecode(path))
        matches = [name] if os.path.exists(name) else sorted(glob.glob(name, recursive=True))
        if not matches and re.match(r"\w{2,}://", name):
            raise FileNotFoundError(
                f"{name} is a URL, and scan reads only files; download it first"
            )
        if not matches:
            # This raises what `open` would.
            os.stat(name)
        files += matches
    if not files:
        raise ValueError("paths is empty")
    return files


def _words(keyword: str, value: Any) -> list[str]:
    if keyword in _OF_WRITING:
        raise TypeError(f"{keyword!r} is not an option of scan, which writes no file")
    if keyword not in _FLAGS:
        nearest = get_close_matches(keyword, _FLAGS, n=1, cutoff=0)[0]
        raise TypeError(f"{keyword!r} is not an option of scan; the nearest is {nearest!r}")
    flag, takes_value = _FLAGS[keyword]
    if value is None or not takes_value or (keyword == "extract" and isinstance(value, bool)):
        return [flag] if value else []
    if isinstance(value, re.Pattern):
        modes = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}
        value = "".join(f"(?{own})" for own in modes if value.flags & modes[own]) + value.pattern
    elif isinstance(value, timedelta):
        value = value.total_seconds()
    elif keyword == "size" and not isinstance(value, str):
        value = "x".join(map(str, value))
    is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    words = [f"{flag}={each}" for each in (value if is_many else [value])]
    if not words and keyword in ("columns", "servers"):
        raise ValueError(f"{keyword} is empty")
    return words


def _batches(words: list[str]) -> Iterator[pa.RecordBatch]:
    """The first has the schema, and no row."""
    # A warning names the line that called `scan`, and later the one that reads.
    items, level = _native.Scan(words), 3
    try:
        for item in items:
            if isinstance(item, str):
                warnings.warn(_with_keywords(item), stacklevel=level)
            else:
                yield pa.record_batch(item)
                level = 2
    except InputError as error:
        raise InputError(_with_keywords(str(error))) from None
    finally:
        # This ends the scan now. A traceback would keep it for as long as a notebook lives.
        del items


def _with_keywords(message: str) -> str:
    """The messages are those of the command line, and name its flags."""

    def keyword(found: re.Match[str]) -> str:
        return f"`{_KEYWORDS[found[1]]}`" if found[1] in _KEYWORDS else found[0]

    return re.sub(r"(?<![\w/.-])'?(--[a-z0-9-]+)(?: <\w+>)?(?:'(?!\w))?", keyword, message)
