"""The columns that come only by name, against python-chess."""

import random

import chess
import chess.polyglot
import pytest

import queenside

FACTS = ["material", "piece_count", "zobrist"]


def random_game(rng, chess960=False):
    board = chess.Board.from_chess960_pos(rng.randrange(960)) if chess960 else chess.Board()
    while board.ply() < 160 and (moves := list(board.legal_moves)):
        board.push(rng.choice(moves))
    return board


def positions_of(game):
    board = game.root()
    for move in game.move_stack:
        yield board.copy(stack=False)
        board.push(move)
    yield board


def facts_of(board):
    armies = (
        "".join(r * len(board.pieces(chess.PIECE_SYMBOLS.index(r.lower()), side)) for r in "KQRBNP")
        for side in chess.COLORS
    )
    values = "v".join(armies), len(board.piece_map()), chess.polyglot.zobrist_hash(board)
    return dict(zip(FACTS, values, strict=True))


@pytest.mark.parametrize("chess960", [False, True])
def test_random_games_have_the_facts_of_python_chess(client, chess960):
    rng = random.Random(23)
    games = [random_game(rng, chess960) for _ in range(20)]
    boards = [board for game in games for board in positions_of(game)]
    expected, options = list(map(facts_of, boards)), {"columns": FACTS, "chess960": chess960}
    for evaluate in (queenside.evaluate, client.evaluate):
        assert evaluate(games, plies=True, **options).to_pylist() == expected
        assert (
            evaluate([b.fen(en_passant="fen") for b in boards], **options).to_pylist() == expected
        )
        assert evaluate(games, **options).to_pylist() == list(map(facts_of, games))


@pytest.mark.parametrize("moves", ["c7c5", "c7c5 a5a4", "c7c6", "c7c5 b5b6 h5h4"])
def test_the_key_counts_a_square_that_only_a_pinned_pawn_attacks(moves):
    start = "7k/2p5/8/KP5r/8/8/8/8 b - - 0 1"
    board = chess.Board(start)
    for move in moves.split():
        board.push_uci(move)
    texts = [f"{start} moves {moves}", board.fen(en_passant="fen")]
    keys = queenside.evaluate(texts, columns=["zobrist"])["zobrist"].to_pylist()
    last = queenside.evaluate(texts[:1], plies=True, columns=["zobrist"])["zobrist"][-1].as_py()
    assert [*keys, last] == [chess.polyglot.zobrist_hash(board)] * 3


def test_a_game_with_a_bad_move_has_its_plies(client):
    games = ["1. e4 e5 2. Ke3", '[Event "?"]\n\n1. e4 {good} (1. d4) e4 *', "1. e4 e5", "junk"]
    for evaluate in (queenside.evaluate, client.evaluate):
        assert evaluate(games, columns=["plies_played"])[0].to_pylist() == [2, 1, 2, None]


def test_the_patterns_alone_keep_the_mate_search(client):
    boards = ["4r2k/6pp/7N/3Q4/8/8/8/6K1 w"]
    for evaluate in (queenside.evaluate, client.evaluate):
        table = evaluate(boards, mate=2, columns=["mate_patterns"])
        assert table[0].to_pylist() == [["smotheredMate"]]


def fault_of(board, move):
    if board.color_at(move.from_square) != board.turn:
        return "no_such_piece"
    home = 0 if board.turn else 7
    is_at_home = {chess.square_rank(move.from_square), chess.square_rank(move.to_square)} == {home}
    is_long = chess.square_distance(move.from_square, move.to_square) > 1
    is_onto_rook = board.piece_at(move.to_square) == chess.Piece(chess.ROOK, board.turn)
    is_to_end = is_long and chess.square_file(move.to_square) in (2, 6)
    if move.from_square == board.king(board.turn) and is_at_home and (is_onto_rook or is_to_end):
        return "cannot_castle"
    return "king_in_check" if board.is_pseudo_legal(move) else "cannot_reach"


def test_every_illegal_move_has_its_fault():
    rng, cases = random.Random(7), []
    for board in [board for _ in range(6) for board in positions_of(random_game(rng))][::5]:
        origins = [board.king(board.turn), *rng.sample(chess.SQUARES, 8)]
        for move in (chess.Move(start, end) for start in origins for end in chess.SQUARES):
            is_pawn = board.piece_type_at(move.from_square) == chess.PAWN
            if move and not (is_pawn and chess.BB_BACKRANKS >> move.to_square & 1):
                fault = None if board.is_legal(move) else fault_of(board, move)
                cases.append((board.fen(), move.uci(), fault))
    fens, claims, faults = zip(*cases, strict=True)
    table = queenside.evaluate(fens, grade=claims, columns=["played_fault"])
    assert table[0].to_pylist() == list(faults)
    assert len(set(faults)) == 5


def test_marks_and_the_position_after_a_move(client):
    rng, columns = random.Random(9), ["played_fen", "false_marks"]
    for game in (random_game(rng) for _ in range(10)):
        fens, claims, expected = [], [], []
        for board, move in zip(positions_of(game), game.move_stack, strict=False):
            capture, sign = rng.choice(["", "x"]), rng.choice(["", "+", "#"])
            name, false = move.uci(), bool(capture) and not board.is_capture(move)
            fens.append(board.fen())
            claims.append(name[:2] + capture + name[2:] + sign + rng.choice(["", "!?"]))
            board.push(move)
            false += not {"": True, "+": board.is_check(), "#": board.is_checkmate()}[sign]
            expected.append({"played_fen": board.fen(), "false_marks": false})
        assert client.evaluate(fens, grade=claims, columns=columns).to_pylist() == expected
        text = f'[Event "?"]\n\n{" ".join(claims)} *'
        assert client.evaluate([text], plies=True, columns=columns).to_pylist()[:-1] == expected
        total = sum(row["false_marks"] for row in expected)
        assert client.evaluate([text], columns=["false_marks"])[0].to_pylist() == [total]
