"""A scan of many files, cut into one for each file, so that other processes can run those."""

import os
from dataclasses import dataclass
from typing import Any

import pyarrow as pa

from queenside import _native
from queenside._scan import Paths, as_texts, find_files, read


@dataclass(frozen=True)
class FileScans:
    # That of a scan of all the files.
    schema: pa.Schema
    options: dict[str, list[str]]
    # A column that one file lacks is empty in its rows, and is no mistake.
    input_names: list[str]

    @staticmethod
    def of(paths: Paths, options: dict[str, Any]) -> tuple["FileScans", list[str]]:
        """The scans, and the absolute path of each file."""
        given, named = as_texts(options), [os.path.abspath(path) for path in find_files(paths)]
        files, names = _native.scan_inputs(named, given)
        nothing = _native.Scan(named, given | {"limit": ["0"]}, input_names=sorted(names))
        schema = next(read(nothing)).schema.remove_metadata()
        scans = FileScans(schema, given | {"columns": schema.names}, sorted(names))
        return scans, [os.fspath(file) for file in files]

    def table(self, file: str) -> pa.Table:
        rows = read(_native.Scan([file], self.options, input_names=self.input_names))
        columns = pa.Table.from_batches(rows).columns
        typed = [
            pa.nulls(len(values), kind) if values.null_count == len(values) else values.cast(kind)
            for values, kind in zip(columns, self.schema.types, strict=True)
        ]
        return pa.table(typed, self.schema.names)
