"""The `queenside` command, which the extension holds."""

import signal
import sys

from queenside import _native


def main() -> None:
    # Python's own handler would only take note of Ctrl-C.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    _native.main(["queenside", *sys.argv[1:]])
