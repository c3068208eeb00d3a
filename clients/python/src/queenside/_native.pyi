from collections.abc import Iterator, Sequence
from typing import Any, Final, Literal, NoReturn, final

import pyarrow as pa
from typing_extensions import Self

__all__ = [
    "ACTIONS",
    "ArrowBatch",
    "Call",
    "Position",
    "Request",
    "Scan",
    "Worker",
    "fill_actions",
    "fill_masks",
    "fill_planes",
    "main",
    "plan_query",
    "scan_keys",
]

ACTIONS: Final[tuple[str, ...]]

@final
class Position:
    """A chess position that never changes.

    `text` is a FEN or any other notation, a game, a python-chess board, or a list of lists.
    """

    def __new__(cls, text: object = "startpos", chess960: bool = False) -> Self: ...
    @property
    def verdict(self) -> Literal["safe", "check", "checkmate", "stalemate"]: ...
    @property
    def fen(self) -> str: ...
    @property
    def epd(self) -> str: ...
    @property
    def side_to_move(self) -> Literal["white", "black"]: ...
    @property
    def checkers(self) -> list[str]: ...
    def legal_moves(self) -> list[str]:
        """The legal moves in UCI, sorted."""

    def san(self, move: object) -> str:
        """The name in SAN of a legal move, which is given in UCI or SAN."""

    def play(self, move: object) -> Position:
        """The position after a legal move, which is given in UCI or SAN."""

    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...
    def _repr_svg_(self) -> str | None: ...

@final
class ArrowBatch:
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...

@final
class Request:
    def __new__(cls, query: str, schema: pa.Schema) -> Self: ...

@final
class Call:
    def submit(
        self,
        first: int,
        boards: object,
        graded: Sequence[object],
        errors: dict[int, tuple[int, str]],
    ) -> None: ...
    def take(self) -> tuple[pa.RecordBatch, list[tuple[int, str]]] | None: ...
    def progress(self) -> float: ...

@final
class Worker:
    def __new__(cls, threads: int | None) -> Self: ...
    @property
    def threads(self) -> int: ...
    @property
    def max_board_bytes(self) -> int: ...
    def open(self, request: Request) -> Call: ...
    def answer_few(
        self, request: Request, boards: Sequence[object], claims: Sequence[object] | None
    ) -> tuple[pa.RecordBatch, list[tuple[int, str]]] | None: ...
    def answer_queens(self, task: bytes) -> bytes: ...

@final
class Scan(Iterator[ArrowBatch | str]):
    def __new__(cls, files: list[str], options: dict[str, list[str]]) -> Self: ...
    def __iter__(self) -> Self: ...
    def __next__(self) -> ArrowBatch | str: ...

def scan_keys() -> list[str]: ...
def plan_query(query: str) -> bytes: ...
def fill_planes(boards: object, first: int, chess960: bool, out: Any) -> None: ...
def fill_masks(boards: object, first: int, chess960: bool, out: Any) -> None: ...
def fill_actions(moves: object, first: int, out: Any) -> None: ...
def main(words: list[str]) -> NoReturn: ...
