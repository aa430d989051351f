"""End on a request to terminate as on Ctrl-C, so that drafts and temporary folders are removed."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
_SECONDS_TO_CLEAN_UP = 5


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """Turn those signals into an exit with 128 plus their number, as a shell reports them."""
    status = 0

    def terminate(number: int, frame: object) -> None:
        nonlocal status
        if status:
            return  # `timeout` signals twice, which must not cut the cleaning short
        status = 128 + number
        # Python waits for other threads as it ends, and one may be in the middle of a long fit.
        deadline = threading.Timer(_SECONDS_TO_CLEAN_UP, os._exit, [status])
        deadline.daemon = True
        deadline.start()
        raise SystemExit(status)

    # A signal that is ignored, as under nohup, stays so.
    handled = [number for number in _SIGNALS if signal.getsignal(number) == signal.SIG_DFL]
    for number in handled:
        signal.signal(number, terminate)
    try:
        yield
    finally:
        if status:
            raise SystemExit(status)  # also if a library made another error of the first
        for number in handled:
            signal.signal(number, signal.SIG_DFL)
