"""Who can still mate, with each helpmate replayed in python-chess."""

import csv
import io

import chess.pgn
import pyarrow as pa
import pytest

import queenside

COLUMNS = ["can_mate", "white_helpmate", "black_helpmate"]


@pytest.fixture(params=["in process", "client"])
def evaluate(request, client):
    return queenside.evaluate if request.param == "in process" else client.evaluate


def check(board, row):
    for color, name in ((chess.WHITE, "white"), (chess.BLACK, "black")):
        end, line = board.copy(), row[f"{name}_helpmate"]
        for move in line or []:
            end.push_uci(move)
        has_mated = end.is_checkmate() and end.turn != color
        assert has_mated or line is None
        assert row["can_mate"] == "unknown" or has_mated == (row["can_mate"] in (name, "both"))


def test_each_helpmate_is_legal_and_mates(evaluate, data):
    fens = []
    for name, step in (("games", 60), ("hard", 6)):
        with (data / f"winnable/{name}.csv").open() as file:
            fens += [row["fen"] for row in csv.DictReader(file)][::step]
    rows = evaluate(fens, columns=COLUMNS, task_timeout=0.05).to_pylist()
    for fen, row in zip(fens, rows, strict=True):
        check(chess.Board(fen), row)


def test_chess960_castling_is_written_as_the_king_taking_its_rook(evaluate):
    boards = [chess.Board.from_chess960_pos(number) for number in range(0, 960, 7)]
    rows = evaluate(boards, columns=COLUMNS, chess960=True).to_pylist()
    for board, row in zip(boards, rows, strict=True):
        assert row["can_mate"] == "both"
        check(board, row)


@pytest.mark.parametrize("plies", [False, True])
def test_a_result_comes_with_its_game_in_any_form(evaluate, plies):
    text = '[Result "1-0"]\n\n1. f3 e5 2. g4 Qh4# 1-0'
    games = [text, chess.pgn.read_game(io.StringIO(text)), "startpos moves e4 0-1", "1. e4 *"]
    where = "played is null" if plies else None
    table = evaluate(games, columns=["result_agrees"], plies=plies, where=where)
    assert table["result_agrees"] == pa.chunked_array([[False, False, True, None]])


def test_duals_and_their_filter(evaluate):
    boards = ["8/6k1/8/5Q2/5KP1/5P2/8/8 w", "kbK5/pp6/1P6/8/8/8/8/R7 w"]
    assert evaluate(boards, mate=3, columns=["duals"])["duals"][0].as_py()[0] == "2:g5h6"
    assert evaluate(boards, mate=3, columns=["row"], where="unique_line").to_pylist() == [
        {"row": 2}
    ]
