"""What may hold boards and claims: each is read, or raises a `TypeError`."""

from types import SimpleNamespace

import chess
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import queenside

FENS = [chess.STARTING_FEN, "7k/8/8/8/8/8/8/K7 w - - 0 1"]


class OnlyArray:
    def __init__(self, array):
        self.__arrow_c_array__ = array.__arrow_c_array__


class OnlyStream:
    def __init__(self, stream):
        self.__arrow_c_stream__ = stream.__arrow_c_stream__


@pytest.mark.parametrize(
    "boards",
    [
        pl.Series([chess.Board(fen) for fen in FENS], dtype=pl.Object),
        pl.Series(FENS, dtype=pl.Categorical),
        list(pa.array(FENS)),
        OnlyArray(pa.array(FENS)),
        OnlyStream(pa.chunked_array([FENS[:1], FENS[1:]])),
        pd.Series(FENS, dtype=object),
        np.array(FENS),
    ],
)
def test_each_container_is_read(boards, client):
    for evaluate in (queenside.evaluate, client.evaluate):
        for plies in (False, True):
            assert evaluate(boards, plies=plies)["legal_moves"].to_pylist() == [20, 3]
    assert (queenside.planes(boards) == queenside.planes(FENS)).all()


@pytest.mark.parametrize("boards", [OnlyStream(pa.table({"fen": FENS})), {"fen": FENS}, 5])
def test_what_is_no_column_is_refused(boards):
    with pytest.raises(TypeError, match="must be a sequence"):
        queenside.evaluate(boards)


def test_a_chat_is_graded_by_the_assistants_last_message():
    asked, answer = {"role": "user", "content": "d4"}, {"role": "assistant", "content": "e4"}
    parts = [{"type": "thinking", "thinking": "d4"}, {"type": "text", "text": "e4"}]
    claims = [answer, [asked, answer], SimpleNamespace(**answer), answer | {"content": parts}]
    claims += [pa.scalar("e4"), [asked], pd.NA]
    played = queenside.evaluate(["startpos"] * 7, grade=claims)["played"].to_pylist()
    assert played == ["e2e4"] * 5 + [None] * 2
    column = pa.array([[asked, answer]])
    assert queenside.evaluate(["startpos"], grade=column)["played"].to_pylist() == ["e2e4"]
    for claim in (5, {"move": "e4"}, ["e4"]):
        with pytest.raises(TypeError, match="no move, text or chat message"):
            queenside.evaluate(["startpos"], grade=[claim])


def test_long_games_and_answers_are_read_only_a_few_batches_ahead(client):
    def endless(text):
        while True:
            taken.append(len(text))
            yield text

    game = "1. e4 {" + "a" * 100_000 + "} *"
    for iter_evaluate in (queenside.iter_evaluate, client.iter_evaluate):
        for boards, claims in [(endless(game), None), (endless("startpos"), endless(game))]:
            taken = []
            next(iter_evaluate(boards, grade=claims, extract=claims is not None))
            assert sum(taken) < 256 << 20
