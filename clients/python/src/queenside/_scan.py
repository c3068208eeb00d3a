"""The rows of `queenside eval`, from files straight to Arrow."""

import glob
import os
import re
import warnings
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from difflib import get_close_matches
from inspect import signature
from typing import Any

import pyarrow as pa

from queenside import _native

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_OF_WRITING = ("output", "format", "comments", "rejects", "resume")
# Each keyword with its parameter's key.
_KEYS = {"servers" if key == "server" else key: key for key in _native.scan_keys()}


def scan(paths: Paths, **options: Any) -> pa.RecordBatchReader:
    """Reads files, folders or patterns such as `games/*.pgn`, and gives the rows of `eval`.

    The options are its flags, such as `plies=True`, `mate=2` or `only=["checkmate"]`, and `servers`
    names a fleet. The reader holds only a few batches, and can be read once. A damaged file raises
    an `InputError` after its good rows.
    """
    given = as_texts(options)
    batches = read(_native.Scan(find_files(paths), given))
    return pa.RecordBatchReader.from_batches(next(batches).schema, batches)


def as_texts(options: dict[str, Any], caller: Callable[..., Any] = scan) -> dict[str, list[str]]:
    """The values of each parameter that is given. The caller is for an error to name."""
    given = {_key(keyword, caller): _texts(keyword, value) for keyword, value in options.items()}
    return {key: texts for key, texts in given.items() if texts is not None}


def find_files(paths: Paths) -> list[str]:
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


def _key(keyword: str, caller: Callable[..., Any]) -> str:
    name = caller.__name__
    if keyword in _OF_WRITING:
        raise TypeError(f"{keyword!r} is not an option of {name}, which writes no file")
    if keyword not in _KEYS:
        nearest = get_close_matches(
            keyword, [*_KEYS, *signature(caller).parameters], n=1, cutoff=0
        )[0]
        raise TypeError(f"{keyword!r} is not an option of {name}; the nearest is {nearest!r}")
    return _KEYS[keyword]


def _texts(keyword: str, value: Any) -> list[str] | None:
    """An option's values, or None if it is off."""
    if value is None or isinstance(value, bool):
        return [] if value else None
    if isinstance(value, re.Pattern):
        modes = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE}
        value = "".join(f"(?{mode})" for mode in modes if value.flags & modes[mode]) + value.pattern
    elif isinstance(value, timedelta):
        value = value.total_seconds()
    elif keyword == "size" and not isinstance(value, str):
        value = "x".join(map(str, value))
    is_many = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    texts = [str(each) for each in (value if is_many else [value])]
    if not texts and keyword in ("columns", "servers"):
        raise ValueError(f"{keyword} is empty")
    return texts or None


def read(items: _native.Scan) -> Iterator[pa.RecordBatch]:
    """The first has the schema, and no row."""
    # A warning names the line that called `scan`, and later the one that reads.
    level = 3
    try:
        for item in items:
            if isinstance(item, str):
                warnings.warn(item, stacklevel=level)
            else:
                yield pa.record_batch(item)
                level = 2
    finally:
        # This ends the scan now. A traceback would keep it for as long as a notebook lives.
        del items
