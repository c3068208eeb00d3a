"""`VectorEnv` and `batches` beside the public libraries for training, in CPU time.

It needs the whole package with the extra `[gym]`, pgx, open_spiel and
rust_pgn_reader_python_binding, and the public data in QUEENSIDE_TEST_DATA.
"""

import os
import random
import tempfile
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from timing import BATCH, Job, race

import queenside
from queenside.gym import VectorEnv

# Not all of these have types.
binding, jax, np, pgx, pyspiel = map(
    import_module, ["rust_pgn_reader_python_binding", "jax", "numpy", "pgx", "pyspiel"]
)

PLIES = 100


def random_actions(env: VectorEnv) -> list[Any]:
    """They are chosen beforehand, so that only the steps are timed."""
    rng, (_, info), steps = np.random.default_rng(1), env.reset(), []
    for _ in range(PLIES):
        masks = info["legal_action_mask"]
        steps.append((rng.integers(1, 256, masks.shape, np.uint8) * masks).argmax(axis=1))
        info = env.step(steps[-1])[-1]
    return steps


def our_steps(env: VectorEnv, steps: list[Any]) -> Job:
    def job() -> None:
        # A training loop holds one result while it asks for the next.
        _held: object = env.reset()
        for actions in steps:
            _held = env.step(actions)

    return job, PLIES * BATCH


def beside_open_spiel() -> None:
    game, rng, lines = pyspiel.load_game("chess"), random.Random(1), []
    observation = import_module("open_spiel.python.observation").make_observation(game)
    for _ in range(BATCH // 32):
        state = game.new_initial_state()
        while len(state.history()) < PLIES and not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        lines.append(state.history())

    def job(observe: Callable[[Any], object]) -> None:
        for line in lines:
            state = game.new_initial_state()
            for action in line:
                state.apply_action(action)
                state.legal_actions()
                observe(state)

    env, plies = VectorEnv(BATCH, threads=1), sum(map(len, lines))
    ours = our_steps(env, random_actions(env))
    ways: dict[str, Callable[[Any], object]] = {
        "observation_tensor": lambda state: state.observation_tensor(0),
        "one array that it fills again": lambda state: observation.set_from(state, 0),
    }
    for label, observe in ways.items():
        race(f"a simple step, beside OpenSpiel with {label}", (partial(job, observe), plies), ours)


def beside_pgx() -> None:
    env, theirs = VectorEnv(BATCH, "alphazero", threads=1), pgx.make("chess")
    steps, step = random_actions(env), jax.jit(jax.vmap(theirs.step))
    start = jax.vmap(theirs.init)(jax.random.split(jax.random.PRNGKey(1), BATCH))
    # A step of pgx does the same work in any position.
    job = (lambda: jax.block_until_ready(step(start, steps[0])), BATCH)
    race("an alphazero step, beside pgx", job, our_steps(env, steps))


def beside_the_binding(text: str) -> None:
    games = [f"[Event {game}" for game in f"\n{text}".split("\n[Event ")[1:]] * 60
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "games.pgn")).write_text("\n".join(games))

        def read(**options: Any) -> int:
            batches = queenside.batches(path, size=BATCH, threads=1, **options)
            return sum(len(batch["actions"]) for batch in batches)

        pair = {"arrays": ["planes", "actions"]}
        positions = read(**pair)
        peer = (lambda: binding.parse_games_from_strings(games, num_threads=1), positions)
        jobs: dict[str, dict[str, Any]] = {
            "planes and actions": pair,
            "the same, shuffled": pair | {"shuffle": 1_000_000},
            "the same with a column of each ply": pair | {"columns": ["score"]},
            "all four arrays": {},
        }
        for label, options in jobs.items():
            race(f"{label}, beside the binding", peer, (partial(read, **options), positions))


if __name__ == "__main__":
    beside_the_binding(Path(os.environ["QUEENSIDE_TEST_DATA"], "files/lichess.pgn").read_text())
    beside_open_spiel()
    beside_pgx()
