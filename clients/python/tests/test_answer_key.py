"""Claimed moves and lines, scored against an answer key."""

import csv
import json
import subprocess

import chess
import dask.dataframe
import pandas as pd
import pyarrow as pa
import pytest

import queenside
import queenside.dask

COLUMNS = ["played_right", "plies_right"]
TWO_MATES = "6k1/5ppp/8/8/8/8/8/RR4K1 w"
CASES = [
    ("startpos", "e4", "e2e4", 1),
    ("startpos", "**1. e4!**", "1. e4 {best} e5 (1... c5) 2. Nf3", 1),
    ("startpos", "e2e4 e7e5 g1f3", "e4 e5 Nf3", 3),
    ("startpos", "1. e4 e5 2. Nc3 Nc6", '["e4", "e5", "Nf3", "Nc6"]', 2),
    ("startpos", "e4 e5 Nf3 Nc6", "e4 e5", 2),
    ("startpos", "e4 e4", "e4 e5", 1),
    ("startpos", "d4 e5", "e4 e5", 0),
    ("startpos", "Ke2", "e4", 0),
    ("startpos", "", "e4", 0),
    ("startpos", "e4", "", None),
    (TWO_MATES, "Rb8", "Ra8#", 1),
    (TWO_MATES, "Kf2 Kh8 Rb8", "Kf2 Kh8 Ra8", 3),
    ("4k3/8/8/8/8/8/8/4K2R w K", "e1h1", "O-O", 1),
]


def test_every_front_scores_alike(client, tmp_path):
    boards, claims, keys, right = zip(*CASES, strict=True)
    expected = {"played_right": [n and n > 0 for n in right], "plies_right": list(right)}
    for evaluate in (queenside.evaluate, client.evaluate):
        table = evaluate(boards, grade=claims, answer_key=keys)
        assert table.select(COLUMNS).to_pydict() == expected
        kept = evaluate(boards, grade=claims, answer_key=keys, where="plies_right = 2")
        assert kept["played"].to_pylist() == ["e2e4"] * 2
    frame = pd.DataFrame({"fen": boards, "answer": claims, "key": keys})
    frame.to_csv(tmp_path / "in.csv", index=False)
    named = {"grade": "answer", "answer_key": "key", "columns": COLUMNS}
    assert pa.table(queenside.scan(tmp_path / "in.csv", **named)).to_pydict() == expected
    lazy = queenside.dask.evaluate(dask.dataframe.from_pandas(frame, 2), **named)
    assert lazy.compute()["plies_right"].sum() == sum(filter(None, right))


def test_a_line_may_be_a_list_or_stand_in_a_longer_text():
    key = [[chess.Move.from_uci("e2e4"), "e5", "Nf3"]]
    said = "<think>e4 e5 Nf3</think>I like it. <answer>1. e4 e5 2. d4</answer> e4 is central."
    for claim, extract, right in [(["e4", "e5"], False, 2), (said, True, 2), (said, False, 0)]:
        table = queenside.evaluate(["startpos"], grade=[claim], answer_key=key, extract=extract)
        assert table["plies_right"].to_pylist() == [right]


def test_a_key_that_cannot_be_played_is_its_rows_error():
    table = queenside.evaluate(["startpos"] * 2, grade=["e4"] * 2, answer_key=["e4 e4", "e4"])
    assert table["played_right"].to_pylist() == [None, True]
    assert table["error"][0].as_py().startswith("in the answer key, ")
    with pytest.raises(ValueError, match="answer_key needs one move for each board"):
        queenside.evaluate(["startpos"] * 2, grade=["e4"] * 2, answer_key=["e4"])
    with pytest.raises(ValueError, match="answer_key needs grade"):
        queenside.evaluate(["startpos"], answer_key=["e4"])


@pytest.mark.parametrize("key", ["Moves", "whole", "after"])
def test_a_puzzles_key_starts_after_the_setting_move(data, tmp_path, key):
    with (data / "files/puzzles.csv").open() as file:
        puzzles = list(csv.DictReader(file))[:400]
    rows, expected = [], []
    for number, puzzle in enumerate(puzzles):
        board = chess.Board(puzzle["FEN"])
        line = [board.san_and_push(chess.Move.from_uci(uci)) for uci in puzzle["Moves"].split()]
        expected.append(0 if number % 4 == 0 else len(line) - 1)
        answer = " ".join(line[1:]) if expected[-1] else "pass"
        rows.append(puzzle | {"whole": line, "after": " ".join(line[1:]), "answer": answer})
    (tmp_path / "in.json").write_text(json.dumps(rows))
    flags = ["--play", "first", "--grade", "answer", "--answer-key", key]
    done = subprocess.run(["queenside", "eval", tmp_path / "in.json", *flags], capture_output=True)
    assert [json.loads(row)["plies_right"] for row in done.stdout.splitlines()] == expected
    assert b"of 400 with a key, 75.0% right" in done.stderr
