"""`--format pgn`, as python-chess, pgn-extract and the program itself read it."""

import io
import json
import random
import subprocess

import chess.pgn
import pytest
from test_games import random_game
from test_plies import comment_of

ROSTER = ["Event", "Site", "Date", "Round", "White", "Black", "Result"]
OF_PLIES = "row,ply,fen,played_san,comment,nags,time_spent,score,White,Result"


@pytest.fixture
def run(tmp_path):
    def run(*words, code=0):
        done = subprocess.run(["queenside", "eval", *words], cwd=tmp_path, capture_output=True)
        assert done.returncode == code, done.stderr
        return done.stdout.decode()

    return run


@pytest.fixture
def source(data, tmp_path):
    rng = random.Random(3)
    seeded = "\n\n".join(str(random_game(rng)) for _ in range(40))
    path = tmp_path / "in.pgn"
    path.write_text(f"{seeded}\n\n{(data / 'files/lichess.pgn').read_text()}")
    return path


def read(text):
    """The games, once both other programs have read them with no complaint."""
    done = subprocess.run(["pgn-extract", "-s"], input=text.encode(), capture_output=True)
    assert done.stderr == b""
    stream = io.StringIO(text)
    games = list(iter(lambda: chess.pgn.read_game(stream), None))
    assert not any(game.errors for game in games)
    assert done.stdout.count(b'\n[Result "') == len(games)
    return games


def test_the_moves_are_wrapped_as_python_chess_wraps_them(run, source):
    written = run(source, "--format", "pgn")
    games, stream = read(written), io.StringIO(source.read_text())
    for game, movetext in zip(games, written.split("\n\n")[1::2], strict=True):
        original = chess.pgn.read_game(stream)
        exporter = chess.pgn.StringExporter(headers=False, comments=False, variations=False)
        assert movetext == original.accept(exporter)
        assert game.headers == original.headers
    for header in written.split("\n\n")[:-1:2]:
        names = [line[1:].split()[0] for line in header.splitlines()]
        assert names == ROSTER + sorted(names[7:])


def test_reading_it_back_gives_the_same_rows(run, source, tmp_path):
    def rows(*words):
        return [json.loads(line) for line in run(*words).splitlines()]

    run(source, "--format", "pgn", "--comments", "-o", "out.pgn")
    assert len(read((tmp_path / "out.pgn").read_text())) == 478
    assert rows("out.pgn", "--fen") == rows(source, "--fen")
    plies = ["--plies", "--columns", OF_PLIES]
    assert run("out.pgn", *plies) == run(source, *plies)
    run(source, "-o", "same.pgn")
    assert (tmp_path / "same.pgn").read_bytes() == source.read_bytes()


@pytest.mark.parametrize("table", ["t.parquet", "t.csv", "t.jsonl"])
@pytest.mark.parametrize("moves", ["game_uci", "game_san", "game_movetext"])
def test_a_table_of_our_own_gives_the_games_again(run, source, tmp_path, table, moves):
    run(source, "--columns", ",".join([*ROSTER, "tags", "fen", moves]), "-o", table)
    run(table, "-o", "out.pgn")
    lines = (tmp_path / "out.pgn").read_text().splitlines()
    expected = run(source, "--format", "pgn").splitlines()
    assert [line for line in lines if not line.startswith("[input_fen ")] == expected


def test_users_text_ends_no_tag_and_no_comment(run, tmp_path):
    row = {
        "white": 'O"Hara\\',
        "black": {"name": 'x"]\r\n[Event "y', "rating": 1500},
        "date": "2024-05-01",
        "winner": "black",
        "a b]": 1,
        "имя": 2,
        "variant": "blitz",
        "moves": '1. e4 ; a } b {\n e5 { one\n% two\n[Event "three"]\n[%clk 0:01:00] } 2. Nf3?!',
    }
    (tmp_path / "in.jsonl").write_text(json.dumps(row))
    (game,) = read(run("in.jsonl", "--format", "pgn", "--comments"))
    assert dict(game.headers) == {
        **{"Event": "?", "Site": "?", "Date": "2024.05.01", "Round": "?", "Black": "?"},
        **{"White": row["white"], "Result": "0-1", "winner": "black", "a_b_": "1"},
        **{"black_name": 'x"] [Event "y', "black_rating": "1500", "input_variant": "blitz"},
        "Tag_438_43c_44f": "2",
    }
    said = [(node.san(), comment_of(node), node.nags) for node in game.mainline()]
    comment = 'one % two [Event "three"]\n[%clk 0:01:00]'
    assert said == [("e4", "a ) b (", set()), ("e5", comment, set()), ("Nf3", "", {6})]


def test_a_mate_is_a_position_with_its_solution(run, tmp_path):
    boards = ["kbK5/pp6/1P6/8/8/8/8/R7 w - - 3 41", "startpos"]
    (tmp_path / "in.csv").write_text("id,fen\n" + "".join(f"7,{board}\n" for board in boards))
    text = run("in.csv", "--mate", "2", "--format", "pgn", "--columns", "mate_in")
    mate, none = read(text)
    assert "\n\n41. Ra6 " in text
    assert (mate.headers["FEN"], mate.headers["mate_in"]) == (boards[0], "2")
    assert "id" not in mate.headers
    defences = mate.next().variations
    assert {defence.move for defence in defences} == set(mate.next().board().legal_moves)
    assert all(defence.end().board().is_checkmate() for defence in defences)
    assert (mate.headers["Result"], none.headers["Result"], none.next()) == ("1-0", "*", None)


def test_with_plies_a_game_comes_once_and_a_bad_one_is_reported(run, tmp_path):
    (tmp_path / "in.txt").write_text("1. e4 d5 2. exd5 Qxd5\n1. e4 e5\n1. e4 d5 2. exd5 Ke6\n")
    where = ["--plies", "--where", "played_capture = 'pawn'"]
    (game,) = read(run("in.txt", "--format", "pgn", *where, code=1))
    assert str(game.mainline()) == "1. e4 d5 2. exd5 Qxd5"
    run("in.txt", "--format", "pgn", "--drop", "error", "--rejects", "bad.txt", code=1)
    assert (tmp_path / "bad.txt").read_text().startswith("% row 3: in.txt, line 3: ")
