"""An N-Queens count, as shards that add up."""

import operator
from collections.abc import Iterable
from dataclasses import dataclass, replace

from queenside._errors import Error, task_error
from queenside._fleet import Send
from queenside.v1 import evaluator_pb2 as pb

Square = tuple[int, int]
# A shard's count, and the name of the scheme that cut it.
Tally = tuple[int, str]

_QUICK_QUEENS = 16
_MOST_PLANNED = 2**16
_SPLIT = 8


@dataclass(frozen=True)
class Shard:
    """One of `count` parts of a count."""

    n: int
    placed: tuple[Square, ...]
    blocked: tuple[Square, ...]
    unique: bool
    index: int = 0
    count: int = 1

    @classmethod
    def whole(
        cls, n: int, placed: Iterable[Square], blocked: Iterable[Square], unique: bool
    ) -> "Shard":
        if not 0 <= operator.index(n) < 2**32:
            raise ValueError(f"n is {n}, expected a whole number from 0 that a worker can count")
        return cls(operator.index(n), tuple(placed), tuple(blocked), unique)

    def parts(self, count: int | None = None) -> list["Shard"]:
        """By default, enough that each takes seconds. Shards nest: 1/4 is 2/8 and 3/8."""
        if count is None:
            count = min(
                6 ** min(max(self.n - len(self.placed) - _QUICK_QUEENS, 0), 8), _MOST_PLANNED
            )
        if count < 1:
            raise ValueError(f"shards is {count}, expected at least 1")
        first, total = self.index * count, self.count * count
        return [replace(self, index=first + part, count=total) for part in range(count)]

    def tally(self, send: Send) -> Tally:
        """A shard that outlasts the worker's time limit is counted in smaller ones."""
        task = pb.QueensTask(
            n=self.n,
            placed=[pb.Cell(row=row, column=column) for row, column in self.placed],
            blocked=[pb.Cell(row=row, column=column) for row, column in self.blocked],
            count=pb.QueensCount(
                unique=self.unique, shard=pb.Shard(index=self.index, count=self.count)
            ),
        )
        responses = send(pb.EvaluateRequest(queens=[task]).SerializeToString(), False)
        (result,) = [result for response in responses for result in response.queens]
        if result.error.code == pb.ERROR_CODE_TIMED_OUT and self.count * _SPLIT < 2**32:
            return add_up(part.tally(send) for part in self.parts(_SPLIT))
        if result.HasField("error"):
            raise task_error(result.error)
        return result.unique_count if self.unique else result.solution_count, result.shard_scheme


def add_up(tallies: Iterable[Tally]) -> Tally:
    counts, schemes = zip(*tallies, strict=True)
    if len(set(schemes)) > 1:
        raise Error(f"the workers cut the count in different ways: {sorted(set(schemes))}")
    return sum(counts), schemes[0]
