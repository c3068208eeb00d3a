"""What the package raises. In a table a bad board raises nothing: it is a row with an error."""


class Error(Exception):
    """The base of this package's errors."""


class Unavailable(Error):
    """No worker could be reached, or it refused us."""


class InputError(Error, ValueError):
    """A scan's file cannot be read to its end, or its options do not fit the files."""


class TaskError(Error):
    """A count, or a whole batch, has no answer. `code` is a name such as `over_limit`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class QueryError(TaskError, ValueError):
    """The options of `evaluate` do not make a query."""
