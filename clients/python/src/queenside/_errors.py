"""What the client raises. A bad board raises nothing: it is a row with an error."""

from queenside.v1 import evaluator_pb2 as pb


class Error(Exception):
    """The base of this package's errors."""


class Unavailable(Error):
    """No worker could be reached, or it refused us."""


class TaskError(Error):
    """A count, or a whole batch, has no answer. `code` is a name such as `over_limit`."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


def error_name(code: int) -> str:
    known = code in pb.ErrorCode.values()
    return pb.ErrorCode.Name(code).removeprefix("ERROR_CODE_").lower() if known else "internal"


def task_error(error: pb.TaskError) -> TaskError:
    return TaskError(error_name(error.code), error.message)
