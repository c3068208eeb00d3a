"""Chess verdicts, mate search and N-Queens counts, from queenside workers."""

from queenside._client import Client
from queenside._errors import Error, TaskError, Unavailable
from queenside._options import BoardOptions

__all__ = ["BoardOptions", "Client", "Error", "TaskError", "Unavailable"]
