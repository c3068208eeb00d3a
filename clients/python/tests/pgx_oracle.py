"""What pgx itself says about games, for the tests of the encoding `alphazero`."""

from functools import cache

import jax
import numpy as np

# pgx has the hash of the start position as a constant, which only these random numbers give.
# With the newer ones it would miss every repetition of that position.
jax.config.update("jax_threefry_partitionable", False)

import pgx  # noqa: E402

# Every batch has this size, so that JAX compiles only once.
GAMES = 32


@cache
def _compiled():
    env = pgx.make("chess")
    return jax.jit(jax.vmap(env.init)), jax.jit(jax.vmap(env.step))


def start():
    return _compiled()[0](jax.random.split(jax.random.PRNGKey(0), GAMES))


def step(state, actions):
    return _compiled()[1](state, np.asarray(actions, np.int32))
