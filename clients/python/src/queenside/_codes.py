"""The errors of the wire, by their names."""

from queenside._errors import TaskError
from queenside.v1 import evaluator_pb2 as pb


def error_number(name: str) -> int:
    return int(pb.ErrorCode.Value(f"ERROR_CODE_{name.upper()}"))


def error_name(code: int) -> str:
    known = code in pb.ErrorCode.values()
    return pb.ErrorCode.Name(code).removeprefix("ERROR_CODE_").lower() if known else "internal"


def task_error(error: pb.TaskError) -> TaskError:
    return TaskError(error_name(error.code), error.message)
