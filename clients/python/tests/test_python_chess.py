"""`queenside eval` on files as people hold them, with no flag, beside python-chess."""

import io
import json
import subprocess

import chess
import chess.pgn
import pytest

TABLES = {
    "puzzles.csv": lambda row: row["FEN"],
    "puzzles.csv.zst": lambda row: row["FEN"],
    "puzzles.parquet": lambda row: row["FEN"],
    "puzzles_multiline.csv": lambda row: row["FEN"],
    "puzzles_nested.ndjson": lambda row: row["puzzle"]["FEN"],
    "puzzles_no_header.csv": lambda row: row["column_2"],
    "wac.epd": lambda row: " ".join(row["input"].split()[:4]),
    "bratko_kopec.epd": lambda row: " ".join(row["input"].split()[:4]),
}
GAMES = ["lichess.pgn", "chesscom.pgn", "chess960.pgn", "bom.pgn"]


def rows_of(path):
    output = subprocess.run(["queenside", "eval", path], check=True, capture_output=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def assert_agree(rows, boards):
    assert rows
    for row, board in zip(rows, boards, strict=True):
        moves = board.legal_moves.count()
        verdict = [["stalemate", "checkmate"], ["safe", "check"]][moves > 0][board.is_check()]
        assert (row["verdict"], row["legal_moves"]) == (verdict, moves), row
        assert ("threefold_repetition" in row.get("draws", [])) == board.is_repetition(3), row


def test_every_file_is_covered(data):
    assert {path.name for path in (data / "files").iterdir()} == {*TABLES, *GAMES}


@pytest.mark.parametrize("name", TABLES)
def test_tables(data, name):
    rows = rows_of(data / "files" / name)
    assert_agree(rows, [chess.Board(TABLES[name](row)) for row in rows])


@pytest.mark.parametrize("name", GAMES)
def test_games(data, name):
    with (data / "files" / name).open(encoding="utf-8-sig") as file:
        games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert_agree(rows_of(data / "files" / name), [game.end().board() for game in games])


def test_python_chess_walks_the_solution_of_a_deep_mate(client):
    fen = "8/8/8/8/8/1k6/7R/K1Q5 w - - 0 1"
    columns = ["mate_status", "mate_in", "mate_within", "solution"]
    (row,) = client.evaluate([fen], mate=30, any_mate=True, columns=columns).to_pylist()
    assert (row["mate_status"], row["mate_in"]) == ("proven", None)
    game = chess.pgn.read_game(io.StringIO(f'[FEN "{fen}"]\n\n{row["solution"]}'))

    def longest(node):
        board, moves = node.board(), [child.move for child in node.variations]
        if board.turn == chess.BLACK:
            assert sorted(moves, key=str) == sorted(board.legal_moves, key=str)
            assert moves or board.is_checkmate()
        else:
            assert len(moves) == 1
        return max(map(longest, node.variations), default=0) + (board.turn == chess.WHITE)

    assert not game.errors
    assert longest(game) <= row["mate_within"]
    assert "mate_within" in client.evaluate([fen], mate=30, any_mate=True).column_names
    assert "mate_within" not in client.evaluate([fen], mate=1).column_names
