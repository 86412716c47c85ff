"""Lets Ctrl-C stop a database, which does not return to Python while it works."""

import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


def _raises_interrupt(number: int) -> bool:
    return signal.getsignal(number) is signal.default_int_handler


@contextmanager
def calling(
    interrupt: Callable[[], object], is_stop: Callable[[int], bool] = _raises_interrupt
) -> Iterator[None]:
    """Call `interrupt`, from another thread, on any signal that will raise KeyboardInterrupt."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    previous = signal.set_wakeup_fd(sender.fileno())

    stopped = threading.Event()

    def watch() -> None:
        while numbers := receiver.recv(64):
            if any(map(is_stop, numbers)):
                stopped.set()
                interrupt()
            if previous != -1:
                # An event loop may be waiting for the same signals.
                with suppress(OSError):
                    os.write(previous, numbers)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    failure = None
    try:
        yield
    except Exception as error:
        failure = error
    finally:
        signal.set_wakeup_fd(previous)
        sender.close()
        watcher.join()
        receiver.close()
    if failure:
        # An interrupted statement fails in many ways, so report the interrupt instead.
        raise KeyboardInterrupt if stopped.is_set() else failure


@contextmanager
def cancelling(cancel: Callable[[], object] | None) -> Iterator[None]:
    """Answer Ctrl-C with `cancel`, and raise KeyboardInterrupt only when the driver has returned.

    A driver that is interrupted halfway through a reply loses its connection.
    A second Ctrl-C does not wait.
    """
    if cancel is None or threading.current_thread() is not threading.main_thread():
        yield
        return
    numbers = [n for n in signal.valid_signals() if _raises_interrupt(n)]
    pressed, returned = False, threading.Event()

    def defer(number: int, frame: object) -> None:
        nonlocal pressed
        if pressed:
            raise KeyboardInterrupt
        pressed = True

    def insist() -> None:
        try:
            # Keep cancelling, since a request that arrives before the statement starts is lost.
            while not returned.is_set():
                cancel()
                returned.wait(0.5)
        except Exception:  # Drivers share no base class.
            if not returned.is_set() and hasattr(signal, "pthread_kill"):
                signal.pthread_kill(threading.main_thread().ident or 0, numbers[0])

    try:
        with calling(insist, numbers.__contains__):
            try:
                for number in numbers:
                    signal.signal(number, defer)
                yield
            finally:
                returned.set()
    finally:
        for number in numbers:
            signal.signal(number, signal.default_int_handler)
        if pressed:
            raise KeyboardInterrupt from None
