"""How games end, what moves do and what comments say, on every front, beside python-chess."""

import io
import json
import random
import subprocess

import chess
import chess.engine
import chess.pgn
import pyarrow as pa
import pytest
from test_plies import draws

import queenside

ENDINGS = {
    chess.Termination.SEVENTYFIVE_MOVES: "seventy_five_moves",
    **{end: end.name.lower() for end in chess.Termination if "SEVENTY" not in end.name},
}
OF_PLIES = [
    *("outcome", "outcome_result", "played_outcome", "played_draws", "played_piece"),
    *("played_capture", "played_promotion", "played_castling", "played_en_passant"),
]
OF_COMMENTS = ["score", "score_mate", "played_score", "played_score_mate", "time_spent", "nags"]
STARTS = [
    chess.STARTING_FEN,
    "r3k2r/1P3pp1/8/2p4P/1p6/8/P2P2p1/R3K2R w KQkq - 0 20",
    "7k/8/5K2/8/8/8/8/6Q1 b - - 120 90",
    "4k3/8/8/3n4/8/2B5/8/4K3 w - - 0 1",
]


def random_game(rng):
    board = chess.Board(rng.choice(STARTS))
    if rng.random() < 0.2:
        board = chess.Board.from_chess960_pos(rng.randrange(960))
    repeats = rng.random() < 0.3
    while len(board.move_stack) < 120 and (moves := list(board.legal_moves)):
        rare = [move for move in moves if board.is_castling(move) or board.is_en_passant(move)]
        back = [chess.Move(m.to_square, m.from_square) for m in board.move_stack[-2:-1] if repeats]
        board.push(rng.choice([move for move in back if move in moves] or rare or moves))
    game, increment = chess.pgn.Game.from_board(board), rng.choice([0, 2])
    game.headers["TimeControl"], tenths = f"900+{increment}", [9000, 9000]
    for ply, node in enumerate([game, *game.mainline()]):
        score = rng.choice([chess.engine.Cp(rng.randint(-999, 999)), chess.engine.Mate(-ply - 1)])
        if rng.random() < 0.8:
            node.set_eval(chess.engine.PovScore(score, rng.random() < 0.5), rng.choice([None, 20]))
        if ply and rng.random() < 0.9:
            tenths[ply % 2] += 10 * increment - rng.randrange(100)
            node.set_clock(tenths[ply % 2] / 10)
            node.nags = set(rng.sample([1, 2, 4, 6, 14, 146], rng.choice([0, 0, 1, 2])))
    return game


@pytest.fixture(scope="module")
def texts(data):
    rng = random.Random(35)
    lichess = (data / "files/lichess.pgn").read_text().split("\n[Event ")
    suffixed = "1. e4! e5?? $14 2. Nf3 !? (2. d4 $3) $7 Nc6?! { $9 ! } 3. Bb5!! *"
    seeded = [str(random_game(rng)) for _ in range(40)]
    return [
        *seeded,
        f'[Event "?"]\n\n{suffixed}',
        lichess[0],
        *(f"[Event {g}" for g in lichess[1:]),
    ]


@pytest.fixture(scope="module")
def games(texts):
    return [chess.pgn.read_game(io.StringIO(text)) for text in texts]


@pytest.fixture
def fronts(client, texts, tmp_path):
    """Each takes the options of a query, and gives its rows for the games."""
    path = tmp_path / "games.pgn"
    path.write_text("\n\n".join(texts))

    def program(columns, plies=False):
        command = ["queenside", "eval", path, "--columns", ",".join(columns), *["--plies"] * plies]
        lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
        return [dict.fromkeys(columns) | json.loads(line) for line in lines]

    return [
        lambda **query: queenside.evaluate(texts, **query).to_pylist(),
        lambda **query: client.evaluate(texts, **query).to_pylist(),
        lambda **query: pa.table(queenside.scan(path, **query)).to_pylist(),
        program,
    ]


def ending(board):
    outcome = board.outcome()
    return outcome and ENDINGS[outcome.termination], outcome and outcome.result()


def effects(board, move):
    def name(role):
        return role and chess.piece_name(role)

    side = "kingside" if board.is_kingside_castling(move) else "queenside"
    taken = chess.PAWN if board.is_en_passant(move) else board.piece_type_at(move.to_square)
    return (
        name(board.piece_type_at(move.from_square)),
        name(taken) if board.is_capture(move) else None,
        name(move.promotion),
        side if board.is_castling(move) else None,
        board.is_en_passant(move),
    )


def scores(node):
    score = node and node.eval()
    return (score.white().score(), score.white().mate()) if score else (None, None)


def time_spent(nodes, ply):
    increment = nodes[0].headers.get("TimeControl", "-").partition("+")[2]
    if ply < 2 or not increment or None in (nodes[ply - 1].clock(), nodes[ply + 1].clock()):
        return None
    spent = round(nodes[ply - 1].clock() + int(increment) - nodes[ply + 1].clock(), 6)
    return spent if spent >= 0 else None


def rows_of(game):
    nodes, board = [game, *game.mainline()], game.board()
    for ply, node in enumerate(nodes[:-1]):
        played = nodes[ply + 1]
        here, does = ending(board), effects(board, played.move)
        board.push(played.move)
        said = *scores(node), *scores(played), time_spent(nodes, ply), sorted(played.nags) or None
        yield *here, ending(board)[0], draws(board) or None, *does, *said
    yield *ending(board), *[None] * 7, *scores(nodes[-1]), *[None] * 4


def test_each_ply_agrees_with_python_chess(fronts, games):
    columns = OF_PLIES + OF_COMMENTS
    expected = [dict(zip(columns, row, strict=True)) for game in games for row in rows_of(game)]
    for front in fronts:
        assert front(plies=True, columns=columns) == expected
    for column, count in [("outcome", 5), ("played_promotion", 4), ("played_castling", 2)]:
        assert len({row[column] for row in expected}) == count + 1


def test_a_graded_move_ends_a_game_as_a_played_one_does(client, games):
    boards, claims, expected = [], [], []
    for game in games[:40]:
        moves = [move.uci() for move in game.mainline_moves()]
        start = game.board().fen(shredder=game.board().chess960)
        boards += [f"{start} moves {' '.join(moves[:ply])}" for ply in range(len(moves))]
        claims += moves
        expected += [dict(zip(OF_PLIES, row, strict=False)) for row in rows_of(game)][:-1]
    assert client.evaluate(boards, grade=claims, columns=OF_PLIES).to_pylist() == expected


def test_a_graded_move_has_its_marks_and_the_games_last_score():
    boards = ["1. e4 { [%eval 0.3] } e5 { [%eval -0.29] }", "startpos"]
    table = queenside.evaluate(boards, grade=["2. Nf3!? $14", "e5?"], columns=OF_COMMENTS)
    assert table["nags"].to_pylist() == [[5, 14], None]
    assert table["score"].to_pylist() == [-29, None]
    assert table["played_score"].null_count == table["time_spent"].null_count == 2


@pytest.mark.parametrize(
    ("board", "result"),
    [
        ("startpos", "0-1"),
        ("7k/8/8/8/8/8/8/KQ6 w", "1/2-1/2"),
        ("7k/8/8/8/8/8/8/KQ6 b", "1-0"),
        ("7k/6n1/8/8/8/8/P7/K7 w", "0-1"),
        ("4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w", "1/2-1/2"),
        ("startpos moves f3 e5 g4 Qh4", "0-1"),
        ("k7/8/1Q6/8/8/8/8/K7 b", "1/2-1/2"),
    ],
)
def test_a_timeout_is_a_draw_where_the_opponent_cannot_mate(board, result):
    assert queenside.evaluate([board], columns=["timeout_result"])[0].to_pylist() == [result]


def test_a_tables_time_control_gives_the_increment(tmp_path):
    def moves(*clocks):
        plies = zip(["1. e4", "e5", "2. Nf3", "Nc6"], clocks, strict=True)
        return " ".join(f"{move} {{[%clk 0:0{clock}]}}" for move, clock in plies)

    usual, berserk = moves("3:00", "3:00", "2:58.7", "3:20"), moves("1:30", "3:00", "1:25", "3:01")
    path = tmp_path / "games.csv"
    path.write_text(f"time_control,moves\n180+2,{usual}\n180+2,{berserk}\n,{usual}\n")
    spent = pa.table(
        queenside.scan(path, plies=True, columns=["time_spent"], where="ply in (2, 3)")
    )
    assert spent[0].to_pylist() == [3.3, None, 5, 1, None, None]


def test_a_blunder_is_one_condition(fronts, games):
    rows = (row for game in games for row in rows_of(game))
    pairs = [(row[9], row[11]) for row in rows if None not in (row[9], row[11])]
    expected = [{"score": a, "played_score": b} for a, b in pairs if abs(a - b) > 300]
    for front in fronts[:3]:
        where = "abs(played_score - score) > 300"
        assert front(plies=True, columns=["score", "played_score"], where=where) == expected


def test_whole_games_agree_with_python_chess(fronts, games):
    def bare():
        return chess.pgn.StringExporter(
            columns=None, headers=False, comments=False, variations=False
        )

    def row(game):
        nodes, clocks = list(game.mainline()), [node.clock() for node in game.mainline()]
        board = game.board()
        return {
            "game_uci": [node.move.uci() for node in nodes] or None,
            "game_movetext": game.accept(bare())[: -len(game.headers["Result"])].strip() or None,
            "game_san": [board.san_and_push(node.move) for node in nodes] or None,
            "game_clocks": clocks if any(clocks) else None,
            "game_plies": len(nodes),
        }

    expected = list(map(row, games))
    lengths = [
        {"game_plies": r["game_plies"]} for r in expected for _ in range(r["game_plies"] + 1)
    ]
    for front in fronts:
        assert front(columns=list(expected[0])) == expected
        assert front(plies=True, columns=["game_plies"]) == lengths
    chosen = [row for row in expected if (row["game_movetext"] or "").startswith("1. e4 c5")]
    for front in fronts[:3]:
        assert front(columns=list(expected[0]), where="game_movetext like '1. e4 c5%'") == chosen


def test_a_game_with_a_bad_move_has_no_moves_and_no_length():
    table = queenside.evaluate(["1. e4 -- 2. d4", "1. e4 e4"], columns=["game_san", "game_plies"])
    assert table.to_pydict() == {"game_san": [["e4", "--", "d4"], None], "game_plies": [3, None]}
    assert queenside.evaluate(["1. e4 e4"], plies=True, columns=["game_plies"])[0].null_count == 2
    small = queenside.evaluate(["k3/4/3K w moves d1d2 a3b3"], size="4x3", columns=["game_uci"])
    assert small[0].to_pylist() == [["d1d2", "a3b3"]]
    with pytest.raises(ValueError, match="game_uci is about a whole game"):
        queenside.evaluate(["1. e4"], plies=True, columns=["game_uci"])


@pytest.mark.parametrize(
    "query", [{"plies": True, "columns": ["nags"]}, {"plies": True, "columns": OF_COMMENTS}]
)
def test_a_game_of_python_chess_gives_what_its_text_does(texts, games, query):
    assert queenside.evaluate(games[:60], **query) == queenside.evaluate(texts[:60], **query)


def test_a_board_of_python_chess_comes_with_the_past_that_its_columns_need():
    board = chess.Board()
    for move in ["Nf3", "Nf6", "Ng1", "Ng8", "Nf3", "Nf6", "Ng1"]:
        board.push_san(move)
    graded = queenside.evaluate([board], grade=["Ng8"], columns=["played_draws"])
    assert graded[0].to_pylist() == [["threefold_repetition"]]
    board.push_san("e5")
    assert len(queenside.evaluate([board], columns=["game_san"])[0][0]) == 8
