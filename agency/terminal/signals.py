"""The signals that ask a command to stop."""

import signal


class Stopped(KeyboardInterrupt):
    """Ctrl-C, SIGTERM or a closed terminal. All three unwind the stack in the same way."""

    def __init__(self, number: int) -> None:
        self.number = number


def stop_signals() -> list[signal.Signals]:
    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])]


def raise_on_signals() -> None:
    def stop(number: int, frame: object) -> None:
        raise Stopped(number)

    for number in stop_signals():
        signal.signal(number, stop)
