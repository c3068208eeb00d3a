"""The endgame columns, against Syzygy's tables as python-chess reads them."""

import random

import chess
import chess.syzygy
import pytest

import queenside

ROOK = "2K5/8/8/2k5/8/8/8/R7 w"
FIVE = "k7/8/8/8/8/8/8/1NNNK3 w"
WORDS = {1: "win", 0: "draw", -1: "loss"}


def random_boards(ending, rng, count):
    white, black = ending.split("v")
    while count:
        board = chess.Board.empty()
        symbols = white + black.lower()
        for symbol, square in zip(symbols, rng.sample(chess.SQUARES, len(symbols)), strict=True):
            board.set_piece_at(square, chess.Piece.from_symbol(symbol))
        board.turn = rng.choice(chess.COLORS)
        if board.is_valid():
            count -= 1
            yield board.mirror() if rng.random() < 0.5 else board


def test_every_small_ending_agrees_with_syzygy(data):
    folder, rng = data / "endgames/syzygy", random.Random(37)
    endings = sorted(file.stem for file in folder.glob("*.rtbw"))
    boards = [board for ending in endings for board in random_boards(ending, rng, 100)]
    for board in random_boards("KPvKP", rng, 20_000):
        for move in board.generate_legal_moves(board.pawns):
            after = board.copy()
            after.push(move)
            boards += [chess.Board(after.fen())] * after.has_legal_en_passant()
    assert len(endings) == 35
    assert len(boards) > 3550
    moves = [rng.choice([*board.legal_moves, chess.Move.null()][:20]) for board in boards]
    columns = ["wdl", "dtm", "best_moves", "played_wdl"]
    rows = queenside.evaluate(boards, grade=[move.uci() for move in moves], columns=columns)

    with chess.syzygy.open_tablebase(folder) as syzygy:

        def result(board, move=None):
            if move is None:
                wdl = syzygy.probe_wdl(board)
                return (wdl > 0) - (wdl < 0)
            after = board.copy()
            after.push(move)
            return -result(after)

        for board, move, row in zip(boards, moves, rows.to_pylist(), strict=True):
            wdl = result(board)
            assert row["wdl"] == WORDS[wdl], board.fen()
            assert (row["dtm"] is None) == (wdl == 0), board.fen()
            assert not move or row["played_wdl"] == WORDS[result(board, move)], board.fen()
            keeping = sorted(own.uci() for own in board.legal_moves if result(board, own) == wdl)
            best = row["best_moves"] or []
            assert best == [own for own in keeping if wdl == 0 or own in best], board.fen()
            assert bool(best) == bool(keeping), board.fen()


def test_five_pieces_are_asked_for_by_name(tmp_path, serve):
    def results(table):
        return table["wdl"].to_pylist()

    assert results(queenside.evaluate([ROOK, FIVE], columns=["wdl"])) == ["win", None]
    assert results(queenside.evaluate([FIVE], columns=["wdl"], table_pieces=5)) == ["win"]
    with queenside.Client(table_pieces=5) as client:
        assert results(client.evaluate([FIVE], columns=["wdl"])) == ["win"]
    (tmp_path / "boards.fen").write_text(FIVE)
    reader = queenside.scan(tmp_path / "boards.fen", columns=["wdl"], table_pieces=5)
    assert results(reader.read_all()) == ["win"]
    with pytest.raises(ValueError, match="expected 2 to 5"):
        queenside.evaluate([FIVE], table_pieces=6)
    with pytest.raises(ValueError, match="needs workers with --table-pieces 5"):
        queenside.Client(serve().address, table_pieces=5)


def test_a_workers_warning_of_rebuilds_is_passed_on(serve):
    boards = [f"k7/{piece}7/8/8/8/8/8/2RK4 w" for piece in "qrbn"] * 8
    worker = serve("--threads", "1", "--max-memory-mib", "40")
    with queenside.Client(worker.address) as client, pytest.warns(match="keep being rebuilt"):
        assert client.evaluate(boards, columns=["wdl"])["wdl"].null_count == 0
