"""`evaluate` and N-Queens in this process give what a client gives."""

import io
import itertools

import chess
import chess.pgn
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import queenside
from queenside.v1 import evaluator_pb2 as pb

ODD = [
    *("startpos moves f3 e5 g4 Qh4", "kbK5/pp6/1P6/8/8/8/8/R7 w", "k7/8/8/8/8/8/8/K7 w - - 120 99"),
    *("junk", "", None, 5, b"\xff", "\ud800", "x" * 200_000, "1. e4 {[%clk 0:01:02.5]} e5 *"),
    *("white Ke1 Qe2 black Ke8", "startpos moves e4 Ke2", "Nf3 Nf6", "e4", chess.Board()),
    queenside.Position(chess960=True).play("e4"),
]
OF_BOARDS = ["input", "row", "epd", "move_ids", "solution", "mate_within", "divide"]
OPTIONS = [
    {},
    {"fen": True, "explain": True},
    {"mate": 2, "keys": "all"},
    {"mate": 2, "any_mate": True, "side": "black", "strict": True},
    {"perft": 2, "divide": True, "chess960": True},
    {"mate": 2, "perft": 1, "columns": OF_BOARDS},
    {"plies": True},
    {"plies": True, "columns": ["row", "ply", "input", "comment", "clock", "eval", "error"]},
    {"size": "5x5", "explain": True},
]


def assert_same(client, boards, **options):
    ours, theirs = queenside.evaluate(boards, **options), client.evaluate(boards, **options)
    ours.validate(full=True)
    assert ours.schema == theirs.schema
    assert ours.to_pylist() == theirs.to_pylist()


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_tables_are_those_of_a_client(client, options):
    for boards in ([], ODD, *([board] for board in ODD), ["k3r/5/5/5/1K1R1 w"] * 20):
        assert_same(client, boards, **options)


def test_every_column_of_the_client_can_be_had(client):
    names = [name.removeprefix("COLUMN_").lower() for name in pb.Column.keys()[1:]]
    of_games = ["game_uci", "game_san", "game_movetext", "game_clocks"]
    of_claims = ["played_status", "played_fault", "played_right", "plies_right"]
    of_plies = ["input", *(name for name in names if name not in of_games + of_claims)]
    assert_same(client, ODD[:2], plies=True, mate=1, perft=1, columns=of_plies)
    assert_same(client, ODD[:2], columns=of_games)
    assert_same(client, ODD[:2], grade=["e4"] * 2, answer_key=["d4"] * 2, columns=of_claims)


def test_grades_are_those_of_a_client(client):
    claims = ["**1. e4**", "e5", None, "", "e" * 5000, chess.Move.from_uci("g1f3")]
    for some in (claims[:2], claims, claims * 20):
        assert_same(client, ["startpos"] * len(some), grade=some, mate=1)
    with pytest.raises(ValueError, match="one move for each"):
        queenside.evaluate(["startpos"], grade=[])


def test_games_keep_their_comments(client, data):
    texts = (data / "files/lichess.pgn").read_text().split("\n\n[Event")[:1] * 3
    games = [*texts, chess.pgn.read_game(io.StringIO(texts[0]))]
    assert_same(client, games, plies=True, columns=["row", "played", "comment", "clock", "eval"])


def test_columns_of_any_library_give_the_published_answers(positions):
    boards, expected = positions[0][:20_000], positions[1][:20_000]
    array = pa.array(["junk", *boards])[1:]
    chunked = pa.chunked_array([array[:7], array[7:]])
    views, categories = array.cast(pa.string_view()), array.dictionary_encode()
    for given in (
        iter(boards),
        array,
        chunked,
        views,
        categories,
        pl.Series(boards),
        pd.Series(boards),
    ):
        table = queenside.evaluate(given, threads=3).to_pydict()
        assert list(zip(table["verdict"], table["legal_moves"], strict=True)) == expected
        assert (table["input"], table["row"]) == (boards, list(range(1, len(boards) + 1)))


def test_iter_evaluate_reads_only_as_it_goes():
    batches = queenside.iter_evaluate(itertools.repeat("startpos"), columns=["legal_moves"])
    assert set(next(batches)["legal_moves"].to_pylist()) == {20}


def test_progress_rises_to_the_number_of_boards():
    heard = []
    queenside.evaluate(["startpos"] * 20_000, progress=heard.append)
    assert heard == sorted(heard) and heard[-1] == 20_000


def test_what_cannot_be_asked_raises():
    with pytest.raises(queenside.TaskError, match="max_mate_moves") as refusal:
        queenside.evaluate(["startpos"], mate=1000)
    assert refusal.value.code == "over_limit"
    with pytest.raises(ValueError, match="threads"):
        queenside.evaluate(["startpos"], threads=0)
    with pytest.raises(TypeError, match="sequence"):
        queenside.evaluate("startpos")
    table = queenside.evaluate(["startpos"], perft=12, task_timeout=0.01)
    assert table["error_code"].to_pylist() == ["timed_out"]


@pytest.mark.parametrize("where", ["here", "client"])
def test_queens_are_those_of_a_naive_search(client, where):
    solver, placed, blocked = queenside if where == "here" else client, [(0, 2)], [(1, 4), (6, 6)]
    everything = [
        list(columns)
        for columns in itertools.permutations(range(7))
        if len({c + r for r, c in enumerate(columns)})
        == len({c - r for r, c in enumerate(columns)})
        == 7
    ]
    some = [s for s in everything if s[0] == 2 and s[1] != 4 and s[6] != 6]
    assert list(solver.list_queens(7)) == everything
    assert list(solver.list_queens(7, placed=placed, blocked=blocked)) == some
    assert solver.count_queens(7, placed=placed, blocked=blocked) == len(some) > 0
    assert solver.find_queens(7, placed=placed, blocked=blocked) in some
    assert (solver.count_queens(12), solver.count_queens(8, unique=True)) == (14200, 12)
    assert (solver.find_queens(3), list(solver.list_queens(3))) == (None, [])
    assert sorted(solver.find_queens(1000)) == list(range(1000))
    assert len(next(solver.list_queens(20))) == 20
    for call in (solver.count_queens, solver.list_queens, solver.find_queens):
        with pytest.raises(queenside.TaskError):
            call(8, placed=[(8, 0)])
        with pytest.raises(ValueError):
            call(-1)
