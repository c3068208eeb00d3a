"""Does one job on a file, and prints its rows and its CPU seconds, those of child processes too."""

import csv
import importlib
import io
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import chess
import chess.pgn
import grpc

import queenside
from queenside._local import LocalWorker
from queenside.v1 import evaluator_pb2 as pb
from queenside.v1 import evaluator_pb2_grpc as rpc


def judge(board: chess.Board) -> tuple[bool, bool, int]:
    return board.is_valid(), board.is_check(), board.legal_moves.count()


def chess_fens(path: Path) -> int:
    return len([judge(chess.Board(fen)) for fen in path.read_text().splitlines()])


def chess_games(path: Path) -> int:
    # This visitor builds no game tree, and is python-chess's fastest way to a final position.
    with path.open() as file:
        boards = iter(lambda: chess.pgn.read_game(file, Visitor=chess.pgn.BoardBuilder), None)
        return len([judge(board) for board in boards])


def chess_moves(path: Path) -> int:
    boards = map(chess.Board, path.read_text().splitlines())
    return write_csv([" ".join(move.uci() for move in board.legal_moves)] for board in boards)


def chess_explain(path: Path) -> int:
    def explain(board: chess.Board) -> list[object]:
        moves, pieces = list(board.legal_moves), chess.SquareSet(board.occupied)
        own = chess.SquareSet(board.occupied_co[board.turn])
        return [
            [*board.checkers()],
            [move.to_square for move in moves if move.from_square == board.king(board.turn)],
            [square for square in own if board.is_pinned(board.turn, square)],
            [move.uci() for move in moves],
            [board.san(move) for move in moves],
            {square: [*board.attacks(square)] for square in pieces},
        ]

    return len([explain(chess.Board(fen)) for fen in path.read_text().splitlines()])


def chess_grade(path: Path) -> int:
    def grade(fen: str, claim: str) -> list[object]:
        board = chess.Board(fen)
        before = judge(board)
        try:
            move = board.parse_san(claim)
        except ValueError as error:
            return [fen, claim, *before, type(error).__name__]
        san = board.san_and_push(move)
        return [fen, claim, *before, "legal", move, san, board.is_check(), any(board.legal_moves)]

    return write_csv(grade(*row) for row in csv.reader(path.read_text().splitlines()[1:]))


def chess_plies(path: Path) -> int:
    def rows(game: chess.pgn.Game) -> Iterator[list[object]]:
        board = game.board()
        for move in [*game.mainline_moves(), None]:
            draws = board.is_insufficient_material(), board.is_fifty_moves(), board.is_repetition()
            row = [board.ply(), board.fen(), board.is_check(), board.legal_moves.count(), draws]
            yield [*row, move, move and board.san_and_push(move)]

    with path.open() as file:
        games = iter(lambda: chess.pgn.read_game(file), None)
        return write_csv(row for game in games for row in rows(game))


def write_csv(rows: Iterable[Sequence[object]]) -> int:
    writer = csv.writer(io.StringIO())
    return len([writer.writerow(row) for row in rows])


def client(path: Path, **options: Any) -> int:
    with queenside.Client() as own:
        return len(own.evaluate(path.read_text().splitlines(), **options))


def one_board(path: Path, by_stub: bool) -> tuple[int, float]:
    """The calls, and their wall time."""
    boards = path.read_text().splitlines()
    worker = LocalWorker(1)
    with queenside.Client(worker.address) as own, grpc.insecure_channel(worker.address) as channel:
        stub = rpc.EvaluatorServiceStub(channel)  # type: ignore[no-untyped-call]
        for timed in (boards[:100], boards):
            start = time.perf_counter()
            for board in timed:
                if by_stub:
                    stub.Evaluate(pb.EvaluateRequest(boards=[board]))
                else:
                    own.evaluate([board])
        seconds = time.perf_counter() - start
    worker.stop()
    return len(boards), seconds


JOBS: dict[str, Callable[[Path], int]] = {
    "chess-fens": chess_fens,
    "chess-games": chess_games,
    "chess-moves": chess_moves,
    "chess-explain": chess_explain,
    "chess-grade": chess_grade,
    "chess-plies": chess_plies,
    "client": client,
    "client-moves": partial(client, columns=["moves"]),
    "client-explain": partial(client, explain=True),
}

if __name__ == "__main__":
    name, file = sys.argv[1], Path(sys.argv[2])
    # Imports are not timed, and pyarrow puts off that of pandas until its first array.
    importlib.import_module("pyarrow").array([])
    if name.endswith("-one"):
        print(*one_board(file, by_stub=name == "stub-one"))
    else:
        before = sum(os.times()[:4])
        print(JOBS[name](file), sum(os.times()[:4]) - before)
