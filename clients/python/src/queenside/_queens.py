"""An N-Queens problem: its solutions, and its count as shards that add up."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from queenside._codes import task_error
from queenside._errors import Error
from queenside._send import Send
from queenside.v1 import evaluator_pb2 as pb

Square = tuple[int, int]
# A shard's count, and the name of the scheme that cut it.
Tally = tuple[int, str]
Ask = Callable[[pb.QueensTask], pb.QueensResult]

_QUICK_QUEENS = 16
_MOST_QUEENS = 28
_MOST_PLANNED = 2**16
_SPLIT = 8
# Pages of solutions grow from the first size to the last, so that the first comes soon.
_PAGE_SIZES = (1, 4096)
# The longest that one thread looks for any solution, before the whole fleet starts to count.
_PROOF_SECONDS = 10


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
            count = min(6 ** min(self._queens_past_quick(), 8), _MOST_PLANNED)
        if count < 1:
            raise ValueError(f"shards is {count}, expected at least 1")
        first, total = self.index * count, self.count * count
        return [replace(self, index=first + part, count=total) for part in range(count)]

    def _queens_past_quick(self) -> int:
        """Each makes a count six times as long. Blocked squares take some of that back."""
        missing = self.n - len(self.placed)
        if missing <= _QUICK_QUEENS:
            return 0
        open_share = max(1 - len(set(self.blocked)) / self.n**2, 1e-9)
        return max(missing - _QUICK_QUEENS + round(missing * math.log(open_share, 6)), 1)

    def may_have_no_solution(self) -> bool:
        """Whether it is worth asking first. Shards take far longer to prove that there is none."""
        is_large = _QUICK_QUEENS < self.n - len(self.placed) <= _MOST_QUEENS
        return is_large and bool(self.placed or self.blocked) and not self.unique

    def has_no_solution(self, send: Send) -> bool:
        """False also where time ran out."""
        request = pb.EvaluateRequest(queens=[self._task(any=pb.QueensAny())])
        request.task_timeout.FromSeconds(_PROOF_SECONDS)
        result = ask_by(send, request)
        return not result.HasField("error") and not result.solutions

    def _task(self, **goal: Any) -> pb.QueensTask:
        placed = [pb.Cell(row=row, column=column) for row, column in self.placed]
        blocked = [pb.Cell(row=row, column=column) for row, column in self.blocked]
        return pb.QueensTask(n=self.n, placed=placed, blocked=blocked, **goal)

    def whole_count(self, ask: Ask) -> int:
        """For a worker that has no time limit."""
        result = _checked(ask(self._task(count=pb.QueensCount(unique=self.unique))))
        return result.unique_count if self.unique else result.solution_count

    def any_solution(self, ask: Ask) -> list[int] | None:
        solutions = _checked(ask(self._task(any=pb.QueensAny()))).solutions
        return list(solutions[0].columns) if solutions else None

    def solutions(self, ask: Ask) -> Iterator[list[int]]:
        """The first page is asked for at once, so that a bad problem raises here."""

        def page(size: int, after: pb.Solution | None) -> pb.QueensResult:
            return _checked(ask(self._task(list=pb.QueensList(page_size=size, start_after=after))))

        def from_page(result: pb.QueensResult) -> Iterator[list[int]]:
            while True:
                yield from (list(solution.columns) for solution in result.solutions)
                if not result.more_solutions:
                    return
                result = page(min(4 * len(result.solutions), _PAGE_SIZES[1]), result.solutions[-1])

        return from_page(page(_PAGE_SIZES[0], None))

    def tally(self, send: Send) -> Tally:
        """A shard that outlasts the worker's time limit is counted in smaller ones."""
        shard = pb.Shard(index=self.index, count=self.count)
        task = self._task(count=pb.QueensCount(unique=self.unique, shard=shard))
        result = ask_by(send, pb.EvaluateRequest(queens=[task]))
        if result.error.code == pb.ERROR_CODE_TIMED_OUT and self.count * _SPLIT < 2**32:
            return add_up(part.tally(send) for part in self.parts(_SPLIT))
        _checked(result)
        return result.unique_count if self.unique else result.solution_count, result.shard_scheme


def ask_by(send: Send, request: pb.EvaluateRequest) -> pb.QueensResult:
    responses = send(request.SerializeToString(), False)
    (result,) = [result for response in responses for result in response.queens]
    return result


def _checked(result: pb.QueensResult) -> pb.QueensResult:
    if result.HasField("error"):
        raise task_error(result.error)
    return result


def add_up(tallies: Iterable[Tally]) -> Tally:
    counts, schemes = zip(*tallies, strict=True)
    if len(set(schemes)) > 1:
        raise Error(f"the workers cut the count in different ways: {sorted(set(schemes))}")
    return sum(counts), schemes[0]
