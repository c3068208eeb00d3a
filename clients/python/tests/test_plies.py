"""Plies, grades and named columns, from the client and the program, beside python-chess."""

import codecs
import io
import json
import random
import re
import subprocess

import chess
import chess.pgn
import dask.dataframe
import pandas as pd
import pyarrow as pa
import pytest

import queenside.dask

COLUMNS = [
    *("row", "ply", "fen", "epd", "played", "played_san", "played_verdict", "verdict", "draws"),
    *("legal_moves", "moves", "moves_san", "move_ids", "comment", "clock", "eval"),
]
MATE_IN_2 = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"


def verdict(board):
    if any(board.legal_moves):
        return "check" if board.is_check() else "safe"
    return "checkmate" if board.is_check() else "stalemate"


def draws(board):
    rules = {
        "insufficient_material": board.is_insufficient_material(),
        "fifty_moves": board.halfmove_clock >= 100,
        "seventy_five_moves": board.halfmove_clock >= 150,
        "threefold_repetition": board.is_repetition(3),
        "fivefold_repetition": board.is_repetition(5),
    }
    return [name for name, holds in rules.items() if holds and not board.is_checkmate()]


def comment_of(node):
    return " ".join(node.comments) if hasattr(node, "comments") else node.comment


def expected_rows(number, game):
    board = game.board()
    for ply, node in enumerate([*game.mainline(), None]):
        moves = sorted(board.legal_moves, key=chess.Move.uci)
        ids = (m.from_square + 64 * m.to_square + 4096 * ((m.promotion or 1) - 1) for m in moves)
        row = {
            **{"row": number, "ply": ply},
            **{
                "fen": board.fen(shredder=board.chess960),
                "epd": board.epd(shredder=board.chess960),
            },
            **{"verdict": verdict(board), "draws": draws(board), "legal_moves": len(moves)},
            "moves": [move.uci() for move in moves],
            "moves_san": [board.san(move) for move in moves],
            "move_ids": sorted(ids),
        }
        if node:
            row |= {"played": node.move.uci(), "played_san": board.san_and_push(node.move)}
            comment = comment_of(node)
            row |= {"played_verdict": verdict(board), "comment": comment}
            if node.clock() is not None:
                row["clock"] = node.clock()
            if "[%eval " in comment:
                row["eval"] = comment.split("[%eval ")[1].split("]")[0]
        yield filled(row)


def filled(row):
    return {name: value for name, value in row.items() if value not in (None, "", [])}


def random_game(rng, chess960):
    board = chess.Board.from_chess960_pos(rng.randrange(960)) if chess960 else chess.Board()
    while len(board.move_stack) < 150 and (moves := list(board.legal_moves)):
        board.push(rng.choice([move for move in moves if board.is_castling(move)] or moves))
    return chess.pgn.Game.from_board(board)


@pytest.fixture(scope="module")
def games(data):
    rng = random.Random(12)
    with (data / "files/lichess.pgn").open() as file:
        shared = [chess.pgn.read_game(file) for _ in range(25)]
    return shared + [random_game(rng, chess960) for chess960 in [False, True, True] * 4]


def test_each_column_of_each_ply_agrees_with_python_chess(client, games):
    expected = [row for number, game in enumerate(games, 1) for row in expected_rows(number, game)]
    texts = [str(game) for game in games]
    for given in (games, texts, pa.array(texts)):
        table = client.evaluate(given, plies=True, columns=COLUMNS)
        assert [filled(row) for row in table.to_pylist()] == expected
    assert table.schema.field("move_ids").type == pa.list_(pa.uint16())

    command = ["queenside", "eval", "--plies", "--columns", ",".join(COLUMNS)]
    done = subprocess.run(
        command, input="\n\n".join(texts), text=True, capture_output=True, check=True
    )
    assert [json.loads(line) for line in done.stdout.splitlines()] == expected


def test_grades_agree_with_python_chess(client, games):
    rng, boards, claims, expected = random.Random(3), [], [], []
    for game in games[:25]:
        board, sans = game.board(), [node.san() for node in game.mainline()]
        for san in sans:
            claim = rng.choice(
                [
                    san,
                    rng.choice(sans),
                    san[0] + san[-2:] if san[0] in "NR" and san[-1].isdigit() else san,
                ]
            )
            boards.append(board.fen())
            claims.append(claim)
            try:
                expected.append(("legal", board.parse_san(claim).uci()))
            except chess.AmbiguousMoveError:
                expected.append(("ambiguous", None))
            except chess.IllegalMoveError:
                expected.append(("illegal", None))
            board.push_san(san)
    table = client.evaluate(boards, grade=claims)
    assert (
        list(zip(table["played_status"].to_pylist(), table["played"].to_pylist(), strict=True))
        == expected
    )
    assert {status for status, _ in expected} == {"legal", "illegal", "ambiguous"}


def test_a_fault_ends_its_own_game_only(client):
    games = ["1. e4 {a} e4 {b} *", None, '[Variant "Atomic"]\n1. e4', "1. e4 * 1. d4 *", "startpos"]
    table = client.evaluate(games, plies=True)
    assert table.column_names[:5] == ["row", "ply", "fen", "played", "played_san"]
    assert table["row"].to_pylist() == [1, 1, 2, 3, 4, 5]
    codes = [None, "illegal_move", "malformed", "unsupported", "malformed", None]
    assert table["error_code"].to_pylist() == codes
    comments = client.evaluate(games, plies=True, columns=["comment"])["comment"]
    assert comments.to_pylist() == ["a", *[None] * 5]
    broken = chess.pgn.read_game(io.StringIO("1. e4 e4 *"))
    assert client.evaluate([broken], plies=True)["error_code"].to_pylist() == ["illegal_move"]


def test_options_that_cannot_hold_are_refused(client):
    graded = client.evaluate([MATE_IN_2] * 3, grade=["Ra6", None, chess.Move(0, 8)], mate=2)
    assert graded["played_status"].to_pylist() == ["legal", "unreadable", "legal"]
    assert graded["played_mate_in"].to_pylist() == [2, None, None]
    for options, words in [
        ({"columns": ["verdcit"]}, 'nearest is "verdict"'),
        ({"columns": ["clock"]}, "needs plies"),
        ({"grade": ["e4", "e5"]}, "one move for each board"),
    ]:
        with pytest.raises(ValueError, match=words):
            client.evaluate(["startpos"], **options)


def test_dask_takes_the_same_options():
    table = pd.DataFrame(
        {"id": ["a", "b"], "pgn": ["1. e4 e5 *", "1. d4 *"], "answer": ["e4", "e5"]}
    )
    frame = dask.dataframe.from_pandas(table.assign(fen=chess.STARTING_FEN), npartitions=2)
    plies = queenside.dask.evaluate(
        frame, plies=True, columns=["id", "ply", "played", "move_ids"]
    ).compute()
    assert list(plies.columns) == ["id", "ply", "played", "move_ids"]
    assert list(plies["id"]) == list("aaabb")
    assert plies["move_ids"].iloc[0].startswith("1025 1032 ")
    for grade in ("answer", frame["answer"]):
        graded = queenside.dask.evaluate(frame, grade=grade).compute()
        assert list(graded["played_status"]) == ["legal", "illegal"]
        assert list(graded.columns[:5]) == ["id", "pgn", "answer", "fen", "verdict"]


UNUSUAL = [
    "1. e4 ± {[%clk 0:03:00]} e5 {[%clk 0:02:58]}",
    "1 e4 e5",
    "% a line for another program\n1. e4 e5",
    '[Variant "Blitz"]\n\n1. e4 e5 *',
]


def of_the_program(path, *flags):
    done = subprocess.run(["queenside", "eval", path, *flags], capture_output=True, check=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.mark.parametrize("plies", [False, True])
def test_every_sample_of_pgn_gives_the_programs_rows(client, data, tmp_path, plies):
    more = ['[TimeControl "180"]\n\n1. e4 {[%clk 2:59]} *', "1. e4 {[%clk 1:30]} e4 {a} *"]
    (tmp_path / "unusual.pgn").write_text("".join(f'[Event "?"]\n{g}\n\n' for g in UNUSUAL + more))
    names = COLUMNS if plies else ["row", "fen", "verdict", "draws"]
    flags = ["--columns", ",".join([*names, "error_code"]), *(["--plies"] if plies else [])]
    for path in [tmp_path / "unusual.pgn", *(data / "files").glob("*.pgn")]:
        games = re.split(rb"(?m)^(?=\[Event )", path.read_bytes().removeprefix(codecs.BOM_UTF8))[1:]
        table = client.evaluate(games, plies=plies, columns=[*names, "error_code"])
        assert [filled(row) for row in table.to_pylist()] == of_the_program(path, *flags), path


def test_a_game_is_a_board_whatever_is_asked(client):
    mate = "1. f3 e5 2. g4 Qh4# 0-1"
    games = [*UNUSUAL, mate, chess.pgn.read_game(io.StringIO(mate))]
    for options in ({}, {"fen": True}, {"explain": True}, {"mate": 1}, {"perft": 1}):
        verdicts = client.evaluate(games, **options)["verdict"].to_pylist()
        assert verdicts == ["safe"] * 4 + ["checkmate"] * 2


@pytest.fixture(params=["in process", "client"])
def evaluate(request, client):
    return queenside.evaluate if request.param == "in process" else client.evaluate


def test_a_long_game_is_read_as_a_short_one_is(evaluate):
    short = [*UNUSUAL, '[TimeControl "180"]\n\n1. e4 {[%clk 2:59]} 1-0']
    games = [game.replace("e4", "e4 (" + "1. d4 " * 30_000 + ")") for game in short]
    options = {"plies": True, "columns": [*COLUMNS, "result_agrees"]}
    assert evaluate(games, **options).equals(evaluate(short, **options))
    assert evaluate(games, **options).to_pylist()[-2]["clock"] == 179
    assert evaluate(games, columns=["fen"]).equals(evaluate(short, columns=["fen"]))
    assert queenside.Position(games[0]) == queenside.Position(short[0])


def test_a_node_of_python_chess_is_its_own_position(evaluate):
    game = chess.pgn.read_game(io.StringIO("1. e4 {a {b} e5 (1... c5 2. Nf3) 2. Nf3 -- 1-0"))
    nodes = [*game.mainline(), game.next().variations[1]]
    fens = [node.board().fen() for node in nodes]
    assert evaluate(nodes, columns=["fen"])["fen"].to_pylist() == fens
    assert [queenside.Position(node).fen for node in nodes] == fens
    assert (queenside.planes(nodes) == queenside.planes(fens)).all()
    rows = evaluate([nodes[-1]], plies=True, columns=["played", "comment"]).to_pydict()
    assert rows == {"played": ["e2e4", "c7c5", None], "comment": ["a {b", None, None]}
    agrees = evaluate(nodes, columns=["result_agrees"])["result_agrees"].to_pylist()
    assert agrees == [None, None, None, True, None]


def test_the_plies_of_python_chess_are_all_counted(evaluate, games):
    expected = [game.end().ply() for game in games]
    for given in (games, [game.end().board() for game in games]):
        assert evaluate(given, columns=["plies_played"])["plies_played"].to_pylist() == expected


def test_bare_moves_are_a_game_where_plies_are_asked_for(client):
    table = client.evaluate(["Nf3 Nf6", "e4", "e4 e5"], plies=True)
    assert table["played_san"].to_pylist() == ["Nf3", "Nf6", None, "e4", None, "e4", "e5", None]


def test_a_game_with_no_moves_is_its_start(client):
    for evaluate in (queenside.evaluate, client.evaluate):
        table = evaluate([" 0-1", "1/2-1/2", "*", "1-0 K"])
        assert table["legal_moves"].to_pylist() == [20, 20, 20, None]
