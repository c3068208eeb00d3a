"""Many games of chess at once, as an environment of Gymnasium. It needs the extra `[gym]`."""

from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces, vector
from gymnasium.error import ResetNeeded
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from queenside import _native
from queenside._arrays import as_actions, as_positions
from queenside._encodings import Encoding, EncodingName, as_bytes
from queenside._options import positive
from queenside._recycling import Recycler

__all__ = ["VectorEnv"]

_Info = dict[str, Any]
_Flags = NDArray[np.bool_]

_MOST_GAMES = 1 << 20
_ENDS = np.array(_native.SelfPlay.end_names(), object)
_REWARDS = (_ENDS == "checkmate").astype(np.float32)
_TRUNCATES = _ENDS == "max_plies"
_TERMINATES = _ENDS.astype(bool) & ~_TRUNCATES


class VectorEnv(vector.VectorEnv[NDArray[Any], ArrayLike, NDArray[Any]]):
    """`num_envs` games, in each of which a step plays one move for the side to move.

    The reward is for the side that just moved: 1 for a mate, and else 0. A game is truncated
    `max_plies` steps after its reset. `threads` defaults to every core.

    `info["legal_action_mask"]` marks the legal actions, and `info["outcome"]` says why a game
    ended. The step after that ignores the game's action, and starts a new game from the usual
    position. The mask of a finished game is therefore all true.
    """

    def __init__(
        self,
        num_envs: int,
        encoding: EncodingName = "simple",
        max_plies: int = 512,
        threads: int | None = None,
    ) -> None:
        self.num_envs, chosen = (
            positive("num_envs", num_envs, _MOST_GAMES),
            Encoding.named(encoding),
        )
        self.metadata = {"autoreset_mode": vector.AutoresetMode.NEXT_STEP}
        # AlphaZero's two counters pass 1 in a long game.
        shape, high = chosen.plane_shape, np.inf if chosen.has_history else 1
        self.single_observation_space = spaces.Box(0, high, shape, chosen.plane_type.type)
        self.single_action_space = spaces.Discrete(chosen.actions)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._games = _native.SelfPlay(
            self.num_envs,
            encoding,
            positive("max_plies", max_plies),
            None if threads is None else positive("threads", threads),
        )
        self._planes = Recycler(shape, chosen.plane_type)
        self._masks = Recycler((chosen.actions,), np.bool_)
        self._was_reset = False

    @cached_property
    def observation_space(self) -> spaces.Space[Any]:  # type: ignore[override]
        """Its bounds take more memory than the planes do, so they are made only on demand."""
        return batch_space(self.single_observation_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: _Info | None = None
    ) -> tuple[NDArray[Any], _Info]:
        """Starts the games again. Chess has no chance, so `seed` only seeds `np_random`.

        `options["reset_mask"]` picks the games, which by default are all. `options["positions"]`
        has a start for each of those, as anything that `Position` reads, with its past.
        """
        super().reset(seed=seed)
        options = options or {}
        if unknown := sorted(options.keys() - {"positions", "reset_mask"}):
            raise ValueError(f"{unknown[0]!r} is no option, expected positions or reset_mask")
        picked = np.asarray(options.get("reset_mask", np.ones(self.num_envs, np.bool_)))
        if picked.dtype != np.bool_ or picked.shape != (self.num_envs,):
            raise ValueError(f"reset_mask needs {self.num_envs} booleans, one for each game")
        games, boards = np.flatnonzero(picked).tolist(), options.get("positions")
        starts = [None] * len(games) if boards is None else as_positions(boards, False)
        if len(starts) != len(games):
            raise ValueError(f"positions needs {len(games)} boards, and has {len(starts)}")
        planes, masks = self._planes.array(self.num_envs), self._masks.array(self.num_envs)
        self._games.reset(list(zip(games, starts, strict=True)), as_bytes(planes), as_bytes(masks))
        self._was_reset = True
        return planes, self._info(masks, self._games.ends())

    def step(
        self, actions: ArrayLike
    ) -> tuple[NDArray[Any], NDArray[np.float32], _Flags, _Flags, _Info]:
        """An illegal action raises a `ValueError` with its index, and then no game has moved."""
        if not self._was_reset:
            raise ResetNeeded("call reset before step")
        numbers = as_actions(actions)
        if len(numbers) != self.num_envs:
            raise ValueError(f"actions needs {self.num_envs} numbers, and has {len(numbers)}")
        planes, masks = self._planes.array(self.num_envs), self._masks.array(self.num_envs)
        self._games.step(numbers, as_bytes(planes), as_bytes(masks))
        ends = self._games.ends()
        return planes, _REWARDS[ends], _TERMINATES[ends], _TRUNCATES[ends], self._info(masks, ends)

    def positions(self) -> list[_native.Position]:
        """The position of each game, with its past."""
        return self._games.positions()

    def _info(self, masks: _Flags, ends: NDArray[np.uint8]) -> _Info:
        """As Gymnasium has it, a key with an underscore says which games have that entry."""
        return {
            "legal_action_mask": masks,
            "_legal_action_mask": np.ones(self.num_envs, np.bool_),
            "outcome": _ENDS[ends],
            "_outcome": ends != 0,
        }
