"""Handling signals for a while."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def handling(handler: Callable[[int, object], None], *signals: signal.Signals) -> Iterator[None]:
    # A hang-up that is ignored, as under nohup, stays so.
    heeded = [one for one in signals if (one.name, signal.getsignal(one)) != ("SIGHUP", signal.SIG_IGN)]
    before = {number: signal.signal(number, handler) for number in heeded}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
