"""`Position` and the arrays for training, against python-chess."""

import copy
import pickle
import random
from xml.etree import ElementTree

import chess
import chess.polyglot
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from test_games import ending, random_game
from test_plies import draws

import queenside
from queenside import Position


def random_games(chess960, games=12):
    """Each board of each game, with the move that follows it."""
    rng = random.Random(22)
    for _ in range(games):
        board = chess.Board.from_chess960_pos(rng.randrange(960)) if chess960 else chess.Board()
        while board.ply() < 250 and (moves := list(board.legal_moves)):
            rare = [move for move in moves if board.is_castling(move) or board.is_en_passant(move)]
            move = rng.choice(rare if rare and rng.random() < 0.5 else moves)
            yield board.copy(stack=False), move
            board.push(move)
        yield board, None


def verdict(board):
    ends = not any(board.legal_moves)
    return [["safe", "stalemate"], ["check", "checkmate"]][board.is_check()][ends]


@pytest.mark.parametrize("chess960", [False, True])
def test_random_games_have_the_answers_of_python_chess(chess960):
    played = None
    for board, move in random_games(chess960):
        read = Position(board.fen(), chess960=chess960)
        for position in (read, played or read, Position(board), pickle.loads(pickle.dumps(read))):
            assert (position, hash(position)) == (read, hash(read))
            assert (position.fen, position.epd) == (
                board.fen(shredder=chess960),
                board.epd(shredder=chess960),
            )
            assert position.verdict == verdict(board)
            assert position.side_to_move == chess.COLOR_NAMES[board.turn]
            assert position.checkers == sorted(map(chess.square_name, board.checkers()))
            assert position.legal_moves() == sorted(move.uci() for move in board.legal_moves)
        played = move and read.play(move.uci())
        if move:
            assert read.san(move) == board.san(move)
            assert read.play(board.san(move)) == played


def test_a_position_with_its_past_has_the_answers_of_python_chess():
    rng = random.Random(35)
    for game in (random_game(rng) for _ in range(30)):
        board, position = game.board(), Position(game.board())
        for move in game.mainline_moves():
            assert position.uci(board.san(move)) == move.uci()
            assert position.is_capture(move) == board.is_capture(move)
            assert position.gives_check(move) == board.gives_check(move)
            position = position.play(move)
            board.push(move)
            expected = *ending(board), draws(board), board.halfmove_clock, board.fullmove_number
            for p in (position, Position(board), Position(position), copy.deepcopy(position)):
                ours = p.outcome, p.outcome_result, p.draws, p.halfmove_clock, p.fullmove_number
                assert (ours, p) == (expected, position)
            assert position.zobrist == chess.polyglot.zobrist_hash(board)
            assert position.mirror().fen == board.mirror().fen(shredder=board.chess960)
            rights, square = board.fen(shredder=board.chess960).split()[2:4]
            assert (position.castling_rights or "-", position.en_passant or "-") == (rights, square)
        pieces = {chess.square_name(at): piece.symbol() for at, piece in board.piece_map().items()}
        assert position.pieces() == pieces
        for square, name in enumerate(chess.SQUARE_NAMES):
            assert position.piece_at(name) == pieces.get(name)
            for color in chess.COLORS:
                theirs = sorted(map(chess.square_name, board.attackers(color, square)))
                assert position.attackers(chess.COLOR_NAMES[color], name) == theirs


def test_the_attributes_are_the_columns(positions):
    names = [name for name, member in vars(Position).items() if isinstance(member, property)]
    assert {"draws", "material", "zobrist", "pinned", "attacks", "mate_patterns"} < set(names)
    fens = [*positions[0][::40], "white Pg2 Re3 Bb7 Qc2 Nf6 black Ke8", "4k3/8/8/8/8/8/8/4K3 w K"]
    for fen, row in zip(fens, queenside.evaluate(fens, columns=names).to_pylist(), strict=True):
        row["attacks"] = dict(row["attacks"])
        assert {name: getattr(Position(fen), name) or None for name in names} == {
            name: value or None for name, value in row.items()
        }


def test_evaluate_knows_the_past_of_a_position(client):
    text = "startpos moves " + "Nf3 Nf6 Ng1 Ng8 " * 4
    for evaluate in (queenside.evaluate, client.evaluate):
        assert evaluate([Position(text)])["draws"] == evaluate([text])["draws"]
        before = Position(text[:-36])
        graded = evaluate([before], grade=["Ng8"], columns=["played_draws"])
        assert graded[0].to_pylist() == [["threefold_repetition"]]
    assert queenside.evaluate([Position("1. Nf3")])["input"][0].as_py() == Position("1. Nf3").fen


def test_a_damaged_fen_is_read_or_refused_as_a_worker_does(positions):
    rng, fens = random.Random(5), []
    for fen in positions[0][::6]:
        for _ in range(rng.randrange(3)):
            at = rng.randrange(len(fen))
            fen = (
                fen[:at] + rng.choice("KQRBNPkqrbnp") + fen[at + 1 :] if fen[at].isalpha() else fen
            )
        pieces, side, rights, square, clocks = fen.split(" ", 4)
        side, rights = rng.choice([side, side, "w"]), rng.choice([rights, rights, "K", "Qq", "k"])
        square = rng.choice([square, square, rng.choice("abcdefgh") + rng.choice("36")])
        fens.append(f"{pieces} {side} {rights} {square} {clocks}")
    for chess960 in (False, True):
        table = queenside.evaluate(fens, chess960=chess960, columns=["fen", "verdict", "error"])
        assert 1000 < table["error"].null_count < len(fens) - 1000
        for fen, row in zip(fens, table.to_pylist(), strict=True):
            try:
                ours = Position(fen, chess960)
                assert (ours.fen, ours.verdict) == (row["fen"], row["verdict"]), fen
            except ValueError as error:
                assert str(error) == row["error"], fen


def test_a_position_is_read_from_any_notation():
    start, rows = Position(), ["rnbqkbnr", "p" * 8, *["." * 8] * 4, "P" * 8, "RNBQKBNR"]
    cells = [[None if cell == "." else cell for cell in row] for row in rows]
    for board in (rows, cells, np.array([list(row) for row in rows])):
        assert Position(board).fen.split()[0] == start.fen.split()[0]
    assert Position(start) == Position(b"startpos") == copy.deepcopy(start) == start
    assert Position("1. e4 e5") == Position("startpos moves e4 e5") == start.play("e4").play("e5")
    assert Position("white Ke1 Qe2 black Ke8").verdict == "check"
    assert start != Position(chess960=True) and start != start.fen
    assert eval(repr(Position(chess960=True))) == Position(chess960=True)
    assert ElementTree.fromstring(start._repr_svg_()).tag.endswith("svg")
    with pytest.raises(AttributeError):
        start.fen = "x"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Position("junk"), "holds 'j'"),
        (lambda: Position(""), "empty"),
        (lambda: Position("\ud800"), "UTF-8"),
        (lambda: Position("x" * 200_000), "max_board_bytes"),
        (lambda: Position("k7/8/8/8/8/8/8/R3K3 w"), "not black's turn"),
        (lambda: Position([["K", "k"], ["."]]), "row|rank"),
        (lambda: Position().play("e5"), "e5"),
        (lambda: Position().play("0000"), "0000"),
        (lambda: Position().play("e4 e5"), "e4 e5"),
        (lambda: Position().san("Ke2"), "Ke2"),
        (lambda: Position().is_capture("Ke2"), "Ke2"),
        (lambda: Position().piece_at("i9"), "i9"),
        (lambda: Position().attackers("red", "e4"), "red"),
    ],
)
def test_a_bad_board_or_move_is_a_value_error(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_what_is_no_board_is_a_type_error():
    for call in (lambda: Position(None), lambda: Position(5), lambda: Position().play(5)):
        with pytest.raises(TypeError):
            call()


def test_the_actions_are_those_of_searchless_chess():
    names = []
    for square in chess.SQUARES:
        for piece in "QN":
            board = chess.Board.empty()
            board.set_piece_at(square, chess.Piece.from_symbol(piece))
            names += [chess.Move(square, to).uci() for to in board.attacks(square)]
    for rank, last in ("21", "78"):
        for file in range(8):
            ends = ["abcdefgh"[to] + last for to in (file, file - 1, file + 1) if 0 <= to < 8]
            names += ["abcdefgh"[file] + rank + end + role for end in ends for role in "qrbn"]
    assert tuple(names) == queenside.ACTIONS
    assert [names[at] for at in (0, 317, 1967)] == ["a1b1", "e2e4", "h7g8n"]
    assert queenside.actions(names).tolist() == list(range(1968))

    numbers = queenside.actions([chess.Move.from_uci("e2e4"), None, "", "0000", float("nan")])
    assert (numbers.dtype, numbers.tolist()) == (np.int16, [317, -1, -1, -1, -1])
    for bad in ("Nf3", "a1c4", "e2e4q", "e7e8k", 5):
        with pytest.raises(ValueError, match="move 1: "):
            queenside.actions(["e2e4", bad])


@pytest.mark.parametrize("chess960", [False, True])
def test_planes_and_masks_are_what_python_chess_says(chess960):
    boards = [board for board, _ in random_games(chess960)]
    planes, masks = np.zeros((len(boards), 18, 64), np.uint8), np.zeros((len(boards), 1968), bool)
    places = {name: place for place, name in enumerate(queenside.ACTIONS)}
    for board, own, mask in zip(boards, planes, masks, strict=True):
        for square, piece in board.piece_map().items():
            own["PNBRQKpnbrqk".index(piece.symbol()), square] = 1
        own[12] = board.turn
        for plane, color in ((13, chess.WHITE), (15, chess.BLACK)):
            own[plane] = board.has_kingside_castling_rights(color)
            own[plane + 1] = board.has_queenside_castling_rights(color)
        own[17, board.ep_square or 0] = board.has_legal_en_passant()
        mask[[places[move.uci()] for move in board.legal_moves]] = True
    assert planes[:, 17].any()

    epds = [board.epd() for board in boards]
    for given in (epds, iter(epds), pa.array(epds), pl.Series(epds), pd.Series(epds)):
        ours = queenside.planes(given, chess960=chess960)
        assert ours.dtype == np.uint8 and np.array_equal(ours, planes.reshape(-1, 18, 8, 8))
    for given in (boards, [Position(board) for board in boards]):
        ours = queenside.masks(given)
        assert ours.dtype == bool and np.array_equal(ours, masks)


@pytest.mark.parametrize("call", [queenside.planes, queenside.masks])
def test_the_first_bad_board_is_named_by_its_index(call):
    assert len(call([])) == 0
    for bad in ("junk", None, 5, "x" * 200_000):
        with pytest.raises(ValueError, match="board 5000: "):
            call(["startpos"] * 5000 + [bad, "junk", None])
    with pytest.raises(TypeError):
        call("startpos")
