"""Fast, exact chess and N-Queens, in this process or on a fleet of workers."""

from importlib import import_module as _import_module
from importlib.util import find_spec as _find_spec
from typing import TYPE_CHECKING

from queenside._errors import Error, InputError, TaskError, Unavailable

# Each name is imported when it is first used, since gRPC and pyarrow take long to load.
_OF_CLIENT = {"BoardOptions": "_options", "Client": "_client"}
_OF_EXTENSION = {
    **dict.fromkeys(["ACTIONS", "Position"], "_native"),
    **dict.fromkeys(["actions", "masks", "moves", "planes"], "_arrays"),
    **dict.fromkeys(["evaluate", "iter_evaluate"], "_in_process"),
    **dict.fromkeys(["count_queens", "find_queens", "list_queens"], "_in_process"),
    "batches": "_batches",
    "scan": "_scan",
}
_HOMES = _OF_CLIENT | (_OF_EXTENSION if _find_spec("queenside._native") else {})

if TYPE_CHECKING:
    from queenside._arrays import actions, masks, moves, planes
    from queenside._batches import batches
    from queenside._client import Client
    from queenside._in_process import (
        count_queens,
        evaluate,
        find_queens,
        iter_evaluate,
        list_queens,
    )
    from queenside._native import ACTIONS, Position
    from queenside._options import BoardOptions
    from queenside._scan import scan

    __all__ = [
        "ACTIONS",
        "BoardOptions",
        "Client",
        "Error",
        "InputError",
        "Position",
        "TaskError",
        "Unavailable",
        "actions",
        "batches",
        "count_queens",
        "evaluate",
        "find_queens",
        "iter_evaluate",
        "list_queens",
        "masks",
        "moves",
        "planes",
        "scan",
    ]
else:
    __all__ = ["Error", "InputError", "TaskError", "Unavailable", *_HOMES]

    def __dir__() -> list[str]:
        return sorted({*globals(), *_HOMES})

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            globals()[name] = getattr(_import_module(f"queenside.{_HOMES[name]}"), name)
            return globals()[name]
        if name in _OF_EXTENSION:
            raise ImportError(
                f"queenside.{name} needs the whole package, and this is only its client; "
                "run `pip install .` at the top of the repository, which needs Rust"
            )
        raise AttributeError(f"module 'queenside' has no attribute {name!r}")
