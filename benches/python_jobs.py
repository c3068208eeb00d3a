"""Does one job on a file, and prints its rows and its CPU seconds, those of child processes too."""

import importlib
import os
import sys
from pathlib import Path

import chess
import chess.pgn

import queenside


def judge(board: chess.Board) -> tuple[bool, bool, int]:
    return board.is_valid(), board.is_check(), board.legal_moves.count()


def chess_fens(path: Path) -> int:
    return len([judge(chess.Board(fen)) for fen in path.read_text().splitlines()])


def chess_games(path: Path) -> int:
    # This visitor builds no game tree, and is python-chess's fastest way to a final position.
    with path.open() as file:
        boards = iter(lambda: chess.pgn.read_game(file, Visitor=chess.pgn.BoardBuilder), None)
        return len([judge(board) for board in boards])


def client(path: Path) -> int:
    with queenside.Client() as own:
        return len(own.evaluate(path.read_text().splitlines()))


if __name__ == "__main__":
    job = {"chess-fens": chess_fens, "chess-games": chess_games, "client": client}[sys.argv[1]]
    # Imports are not timed, and pyarrow puts off that of pandas until its first array.
    importlib.import_module("pyarrow").array([])
    before = sum(os.times()[:4])
    rows = job(Path(sys.argv[2]))
    print(rows, sum(os.times()[:4]) - before)
