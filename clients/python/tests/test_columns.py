"""The worker's columns, as a stock client gets them."""

import struct

import grpc
import pyarrow as pa
import pytest

import queenside
from queenside._typed import TYPES, from_buffers
from queenside.v1 import evaluator_pb2 as pb
from queenside.v1 import evaluator_pb2_grpc as rpc


def as_text(name, value):
    if name == "attacks":
        return "".join(f"{square}:{' '.join(targets)};" for square, targets in value or [])
    if name == "zobrist" and value:
        return f"{value:016x}"
    if isinstance(value, list):
        return " ".join(map(str, value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def test_typed_columns_hold_what_the_text_does(serve):
    stub = rpc.EvaluatorServiceStub(grpc.insecure_channel(serve().address))
    columns = stub.GetInfo(pb.GetInfoRequest()).columns
    assert sorted(column.column for column in columns) == sorted(pb.Column.values())[1:]
    kinds = {column.column: TYPES[column.type] for column in columns}
    empty = {"ply", "comment", "clock", "eval", "draws", "oddities", "lone_king"}
    empty |= {"outcome", "outcome_result", "played_draws", "played_capture", "played_castling"}
    empty |= {"nags", "time_spent", "score", "score_mate", "played_score", "played_score_mate"}
    empty |= {"game_uci", "game_san", "game_movetext", "game_clocks"}
    empty |= {"played_right", "plies_right"}
    boards = ["4k3/8/8/b7/7q/8/3N2P1/4K3 w", "junk", "7k/2P3pp/1K6/8/8/8/8/8 w"] * 2
    boards[2] = "7k/2P5/1K6/8/8/8/8/8 w"
    boards += [f"8/6k1/8/5Q2/5KP1/5P2/8/8 w moves {result}" for result in ("1-0", "0-1", "*")]

    def ask(typed):
        options = pb.BoardOptions(
            columns=kinds, typed_columns=typed, mate={"max_moves": 3}, perft_depth=1
        )
        request = pb.EvaluateRequest(boards=boards, played=["c8=Q"] * 9, board_options=options)
        return stub.Evaluate(request).boards[0]

    texts, typed = ask(False).columns, ask(True).typed_columns
    assert [text.column for text in texts] == [own.column for own in typed] == sorted(kinds)
    for text, own in zip(texts, typed, strict=True):
        values = from_buffers(kinds[own.column], [(9, own.buffers)])
        name = pb.Column.Name(own.column).removeprefix("COLUMN_").lower()
        assert [as_text(name, value) for value in values.to_pylist()] == text.lines.splitlines()
        assert values.null_count < 9 or name in empty


@pytest.mark.parametrize("offsets", [(0, 2), (0, 3, 2), (-1, 1, 2), (0, 1, 9), ()])
def test_faulty_buffers_are_not_believed(offsets):
    buffers = [b"\x03", struct.pack(f"<{len(offsets)}i", *offsets), b"\0\0\1\0"]
    with pytest.raises(queenside.Unavailable, match="broke the contract"):
        from_buffers(pa.list_(pa.uint16()), [(2, buffers)])
