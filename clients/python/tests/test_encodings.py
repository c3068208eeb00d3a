"""The encodings of planes and actions, against python-chess and pgx."""

import pickle
import random

import chess
import numpy as np
import pgx_oracle
import pyarrow as pa
import pytest
from test_games import random_game
from test_position import random_games

import queenside
from queenside import Position

ENCODINGS = ["simple", "relative", "alphazero"]


@pytest.mark.parametrize("chess960", [False, True])
def test_relative_is_simple_for_the_mirrored_board(chess960):
    boards, moves = zip(*((b, m) for b, m in random_games(chess960) if m), strict=True)
    seen = [board if board.turn else board.mirror() for board in boards]
    expected = queenside.planes(seen)
    expected[:, 12] = np.array([board.turn for board in boards])[:, None, None]
    assert np.array_equal(queenside.planes(boards, encoding="relative"), expected)
    assert np.array_equal(queenside.masks(boards, encoding="relative"), queenside.masks(seen))

    flip = str.maketrans("12345678", "87654321")
    names = [
        m.uci() if b.turn else m.uci().translate(flip) for b, m in zip(boards, moves, strict=True)
    ]
    numbers = queenside.actions(moves, boards=boards, encoding="relative")
    assert [queenside.ACTIONS[number] for number in numbers] == names


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_legal_move_has_its_own_action_and_comes_back(encoding):
    rng, fens, sans, ucis, boards = random.Random(36), [], [], [], []
    for game in (random_game(rng) for _ in range(12)):
        for board in [node.board() for node in [game, *game.mainline()]][::3]:
            boards.append(board)
            for move in board.legal_moves:
                fens.append(board.fen(shredder=board.chess960))
                sans.append(board.san(move))
                ucis.append(move.uci())
    assert {"O-O", "O-O-O"} < set(sans) and any("=N" in san for san in sans)
    numbers = queenside.actions(sans, boards=fens, encoding=encoding)
    assert np.array_equal(numbers, queenside.actions(pa.array(ucis), fens, encoding))
    assert queenside.moves(numbers, fens, encoding) == ucis

    masks, counts = queenside.masks(boards, encoding), [b.legal_moves.count() for b in boards]
    assert masks.sum(axis=1).tolist() == counts
    assert masks[np.repeat(np.arange(len(boards)), counts), numbers].all()


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_only_the_actions_in_a_mask_have_moves(encoding):
    for side in "wb":
        board = f"r3k2r/1P6/8/8/8/8/6p1/R3K2R {side} KQkq - 0 1"
        for number, is_legal in enumerate([*queenside.masks([board], encoding)[0], False]):
            if not is_legal:
                with pytest.raises(ValueError, match=f"action 1: {number} is not legal"):
                    queenside.moves([-1, number], [board] * 2, encoding)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_castling_onto_the_rook_is_the_usual_action(encoding):
    boards = [f"r3k2r/8/8/8/8/8/8/R3K2R {side} KQkq -" for side in "wwbb"]
    numbers = queenside.actions(["e1h1", "e1a1", "e8h8", "e8a8"], boards=boards, encoding=encoding)
    assert queenside.moves(numbers, boards, encoding) == ["e1g1", "e1c1", "e8g8", "e8c8"]


def test_mistakes_are_named():
    two = ["startpos"] * 2
    assert queenside.actions([None, "--"], boards=two, encoding="alphazero").tolist() == [-1, -1]
    assert queenside.moves([317, -1]) == ["e2e4", None] and queenside.moves([]) == []
    for message, call in {
        "move 1: .*e5": lambda: queenside.actions(["e4", "e5"], boards=two),
        "board 1: ": lambda: queenside.actions(["e4", "e4"], boards=["startpos", "junk"]),
        "one board for each move": lambda: queenside.actions(["e4"], boards=two),
        "'relative' needs boards": lambda: queenside.actions(["e2e4"], encoding="relative"),
        "'alphazero' needs boards": lambda: queenside.moves([0], encoding="alphazero"),
        "action 0: 1968 is no action": lambda: queenside.moves([1968]),
        "is no action": lambda: queenside.moves(np.uint64([2**64 - 1])),
        "action 0: -2 is not legal": lambda: queenside.moves([-2, 0], two),
        "simple, relative": lambda: queenside.planes(two, encoding="leela"),
        "board 2: ": lambda: queenside.planes([*two, None], encoding="alphazero"),
    }.items():
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(TypeError, match="integers"):
        queenside.moves([317.0])


def test_alphazero_is_what_pgx_gives_for_any_form_of_a_game():
    rng, state = random.Random(36), pgx_oracle.start()
    boards = [chess.Board() for _ in range(pgx_oracle.GAMES)]
    positions, repeated = [Position() for _ in boards], 0
    for ply in range(150):
        live = np.flatnonzero(~np.asarray(state.terminated))
        texts = [" ".join(["startpos moves", *map(str, board.move_stack)]) for board in boards]
        forms = [positions, pa.array(texts)]
        if ply % 10 == 0:
            forms += [boards, pickle.loads(pickle.dumps(positions)), map(Position, positions)]
        expected = np.asarray(state.observation)[live]
        for form in forms:
            planes = queenside.planes(form, encoding="alphazero")
            assert planes.dtype == np.float32 and np.array_equal(planes[live], expected)
        masks = queenside.masks(positions, encoding="alphazero")
        assert np.array_equal(masks[live], np.asarray(state.legal_action_mask)[live])
        repeated += expected[:, 0, 0, 13].sum()

        moves = [None] * len(boards)
        for game in live:
            moves[game] = often_back(boards[game], rng)
        state = pgx_oracle.step(state, queenside.actions(moves, positions, "alphazero"))
        for game in live:
            boards[game].push(moves[game])
            positions[game] = positions[game].play(moves[game])
    assert repeated > 50 and len(live) > 5


def often_back(board, rng):
    moves = list(board.legal_moves)
    back = [chess.Move(move.to_square, move.from_square) for move in board.move_stack[-2:-1]]
    return rng.choice([move for move in back if move in moves and rng.random() < 0.25] or moves)


def test_a_position_keeps_a_bounded_past():
    rng, position, longest = random.Random(1), Position(), 0
    for _ in range(3000):
        moves = position.legal_moves()
        is_over = not moves or position.halfmove_clock > 30
        position = Position() if is_over else position.play(rng.choice(moves))
        longest = max(longest, len(pickle.dumps(position)))
    assert longest < 700


def test_a_board_whose_moves_do_not_lead_to_it_has_no_past():
    edited, unsound = chess.Board(), chess.Board()
    edited.push_san("e4")
    edited.turn = chess.WHITE
    edited.ep_square = None
    unsound.push(chess.Move.from_uci("e2e5"))
    assert [Position(board).fen for board in (edited, unsound)] == [edited.fen(), unsound.fen()]
