"""The signals that ask a job to stop."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def handling_stops(handler: Callable[[int, object], None]) -> Iterator[None]:
    """Give Ctrl-C and SIGTERM to `handler`. A script's background job goes on ignoring Ctrl-C."""
    heeded = [one for one in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(one) is not signal.SIG_IGN]
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
