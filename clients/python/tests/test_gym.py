"""`VectorEnv`, against pgx, python-chess and Gymnasium's own wrappers."""

import chess
import gymnasium
import numpy as np
import pgx_oracle
import pytest

import queenside
from queenside.gym import VectorEnv


def choose(rng, masks):
    return (rng.random(masks.shape, np.float32) + masks).argmax(axis=1)


def play(env, *moves):
    return env.step(queenside.actions(moves, boards=env.positions()))


def test_random_games_are_those_of_pgx():
    env, rng = VectorEnv(pgx_oracle.GAMES, encoding="alphazero"), np.random.default_rng(36)
    (planes, info), state = env.reset(seed=1), pgx_oracle.start()
    live, ends, history = np.ones(env.num_envs, bool), set(), []
    assert np.array_equal(planes, state.observation)
    while live.any():
        masks, mover = info["legal_action_mask"], np.asarray(state.current_player)
        actions = choose(rng, masks)
        # Some games often go back and forth.
        for game in range(8) if len(history) > 4 else ():
            again = history[-4][game]
            actions[game] = again if masks[game, again] else actions[game]
        history.append(actions)
        planes, rewards, terminated, truncated, info = env.step(actions)
        state = pgx_oracle.step(state, actions)
        theirs = state.observation, state.legal_action_mask, state.terminated
        for own, expected in zip(
            (planes, info["legal_action_mask"], terminated | truncated), theirs, strict=True
        ):
            assert np.array_equal(own[live], np.asarray(expected)[live])
        assert np.array_equal(rewards[live], np.asarray(state.rewards)[live, mover[live]])
        if len(history) % 16 == 0:
            assert np.array_equal(queenside.planes(env.positions(), "alphazero"), planes)
        ends.update(info["outcome"][live])
        live &= ~(terminated | truncated)
    assert {"checkmate", "insufficient_material", "fifty_moves", "threefold_repetition"} < ends


def test_a_repetition_is_counted_as_pgx_counts_it():
    """The position after a double step does not count. Before and after it, the laws agree."""
    lines = ["Nf3 Nf6 Ng1 Ng8 " * 3, "e3 " + "Nf6 Nf3 Ng8 Ng1 " * 3, "e4 " + "Nf6 Nf3 Ng8 Ng1 " * 3]
    lines = [line.split()[:10] for line in (lines * pgx_oracle.GAMES)[: pgx_oracle.GAMES]]
    env, state, ended = VectorEnv(len(lines), "alphazero"), pgx_oracle.start(), {}
    _, info = env.reset()
    for ply, moves in enumerate(zip(*lines, strict=True), 1):
        moves = [None if game % 3 in ended else move for game, move in enumerate(moves)]
        actions = queenside.actions(moves, env.positions(), "alphazero")
        actions = np.where(actions < 0, info["legal_action_mask"].argmax(axis=1), actions)
        planes, _, terminated, _, info = env.step(actions)
        state = pgx_oracle.step(state, actions)
        for game in {0, 1, 2} - ended.keys():
            assert np.array_equal(planes[game], state.observation[game])
            assert terminated[game] == state.terminated[game]
            ended |= {game: ply} if terminated[game] else {}
    assert ended == {0: 8, 1: 9, 2: 10}


def end_of(board, steps):
    tests = {
        "checkmate": board.is_checkmate(),
        "insufficient_material": board.is_insufficient_material(),
        "stalemate": board.is_stalemate(),
        "fifty_moves": board.halfmove_clock >= 100,
        "threefold_repetition": board.is_repetition(),
        "max_plies": steps == 120,
    }
    return next((name for name, holds in tests.items() if holds), None)


@pytest.mark.parametrize("encoding", ["simple", "relative"])
def test_random_games_are_those_of_python_chess(encoding):
    fens = ["7k/8/5K2/8/8/8/8/6Q1 b - - 60 90", "4k3/1P6/8/8/8/8/p7/4K3 w - - 0 1"] * 12
    fens += ["7k/8/6QK/8/8/8/8/8 w - - 0 1"] * 12
    boards = [*map(chess.Board, fens), *map(chess.Board.from_chess960_pos, range(0, 960, 96))]
    env, rng = VectorEnv(len(boards), encoding, max_plies=120), np.random.default_rng(36)
    _, info = env.reset(options={"positions": boards})
    seen = set()
    for _ in range(200):
        was_over = info["_outcome"]
        actions = np.where(was_over, -1, choose(rng, info["legal_action_mask"]))
        moves = queenside.moves(actions, boards, encoding)
        planes, rewards, terminated, truncated, info = env.step(actions)
        for game, move in enumerate(moves):
            if was_over[game]:
                boards[game] = chess.Board()
            else:
                boards[game].push_uci(move)
        ends = [end_of(board, len(board.move_stack)) for board in boards]
        assert info["outcome"].tolist() == ends
        assert rewards.tolist() == [end == "checkmate" for end in ends]
        assert truncated.tolist() == [end == "max_plies" for end in ends]
        assert terminated.tolist() == [end not in (None, "max_plies") for end in ends]
        fens = [board.fen(shredder=board.chess960) for board in boards]
        assert [position.fen for position in env.positions()] == fens
        assert np.array_equal(planes, queenside.planes(fens, encoding))
        masks, over = info["legal_action_mask"], terminated | truncated
        assert masks[over].all()
        assert masks[~over].sum(axis=1).tolist() == [
            board.legal_moves.count() for board, end in zip(boards, ends, strict=True) if not end
        ]
        seen.update(ends)
    assert {"checkmate", "stalemate", "fifty_moves", "max_plies"} < seen


def test_an_illegal_action_moves_no_game():
    env = VectorEnv(3)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step([317] * 3)
    env.reset()
    for bad in (0, -1, 1968, 317 + 2**32):
        with pytest.raises(ValueError, match=f"game 2: the action {bad} is not legal in rnbq"):
            env.step([317, 317, bad])
    with pytest.raises(ValueError, match="needs 3"):
        env.step([317])
    assert env.positions() == [queenside.Position()] * 3


def test_games_start_from_positions_with_their_past():
    env, other = VectorEnv(2), VectorEnv(2)
    env.reset(options={"positions": ["1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6", "1. f3 e5"]})
    play(env, "Ng1", "g4")
    other.reset(options={"positions": env.positions()})
    _, rewards, terminated, _, info = play(other, "Ng8", "Qh4")
    assert (rewards.tolist(), terminated.tolist()) == ([0, 1], [True, True])
    assert info["outcome"].tolist() == ["threefold_repetition", "checkmate"]
    assert other.positions()[0].draws == ["threefold_repetition"]

    kept = env.positions()[0]
    options = {"positions": other.positions()[1:], "reset_mask": np.array([False, True])}
    assert env.reset(options=options)[1]["outcome"].tolist() == [None, "checkmate"]
    assert env.positions()[0] == kept
    for message, positions in {
        "board 1: .*'j'": ["startpos", "junk"],
        "board 1: .*both kings": ["startpos", "8/8/8/8/8/8/r7/4K3 w"],
        "needs 2 boards": ["startpos"],
    }.items():
        with pytest.raises(ValueError, match=message):
            env.reset(options={"positions": positions})
    assert env.positions()[0] == kept


def test_threads_change_nothing_and_no_array_is_written_again():
    rng, (one, many) = np.random.default_rng(1), (VectorEnv(1500, threads=n) for n in (1, 4))
    (_, info), _, kept = one.reset(), many.reset(), []
    for _ in range(12):
        actions = choose(rng, info["legal_action_mask"])
        (planes, *_, info), (again, *_, same) = one.step(actions), many.step(actions)
        assert np.array_equal(planes, again)
        assert np.array_equal(info["legal_action_mask"], same["legal_action_mask"])
        kept.append((planes[7].T, planes[7].T.copy()))
    assert all(np.array_equal(view, copy) for view, copy in kept)


@pytest.mark.parametrize("encoding", ["simple", "alphazero"])
def test_gymnasium_records_its_episodes(encoding):
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(VectorEnv(2, encoding, max_plies=5))
    planes, _ = env.reset(seed=1)
    for moves in [("f3", "e4"), ("e5", "e5"), ("g4", "d4"), ("Qh4", "d5"), (None, "c4")]:
        actions = queenside.actions(moves, env.unwrapped.positions(), encoding).clip(0)
        assert planes in env.observation_space and actions in env.action_space
        planes, *_ = env.step(actions)
    assert (list(env.length_queue), list(env.return_queue)) == ([4, 5], [1, 0])
    env.close()
