"""Calling the library: ownership, errors, warnings, progress and Ctrl-C."""

from __future__ import annotations

import ctypes
import logging
import signal
import threading
import weakref
from types import FrameType
from typing import Any, Callable, Optional

from . import errors, raw

Progress = Callable[[str, float], Optional[bool]]
"""Is told a task, such as "load" or "solve", and the share of it that is done. To cancel, return False or raise."""

logger = logging.getLogger("sinew")

_ERRORS: dict[int, type[Exception]] = {
    raw.SNW_BAD_ARGUMENT: errors.BadArgumentError,
    raw.SNW_STALE_ID: errors.StaleIdError,
    raw.SNW_NO_MEMORY: MemoryError,
    raw.SNW_BAD_FILE: errors.BadFileError,
    raw.SNW_IO_FAILED: errors.FileAccessError,
    raw.SNW_NO_ROOM: errors.NoRoomError,
    raw.SNW_CANCELLED: errors.CancelledError,
}
_STOPPING_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGALRM") if hasattr(signal, name)]


def text(value: bytes | None) -> str:
    return (value or b"").decode("utf-8", "replace")


def check(function: Any, *arguments: Any) -> None:
    """Calls a function whose last parameter is an snw_error, and raises what it reports."""
    error = raw.snw_error()
    status = function(*arguments, error)
    if status != raw.SNW_OK:
        raise _ERRORS.get(status, errors.SinewError)(text(error.message))


def _write_log(_context: int, level: int, message: bytes) -> None:
    logger.log(logging.WARNING if level == raw.SNW_LOG_WARNING else logging.INFO, "%s", text(message))


LOG = raw.snw_log(raw.snw_log_write(_write_log))


def _release(destroy: Any, pointer: Any, _borrowed: list[object]) -> None:
    destroy(pointer)


class Handle:
    """Owns a C object, and stands for its pointer in calls.

    The finaliser holds what the object borrows. So that is freed later, also when all die in one reference cycle.
    """

    def __init__(self, kind: Any, destroy: Any, *borrowed: object) -> None:
        """It starts as NULL: give `out` to the function that makes the object."""
        self._as_parameter_ = self.pointer = ctypes.POINTER(kind)()
        self.out = ctypes.byref(self.pointer)
        self.borrowed = list(borrowed)
        # At exit, a daemon thread may still be within a call.
        weakref.finalize(self, _release, destroy, self.pointer, self.borrowed).atexit = False  # type: ignore[misc]


def view(pointer: Any, owner: Handle) -> Handle:
    """A handle on an object that another owns."""
    handle = Handle(pointer._type_, bool, owner)
    handle._as_parameter_ = handle.pointer = ctypes.cast(ctypes.addressof(pointer.contents), type(pointer))
    return handle


class LongCall:
    """A context for calls that report progress. Give `hook` to their defs.

    An exception cannot pass through C. One from the callback or from a signal's handler is therefore held while the
    call is cancelled, and raised when the context ends.
    """

    def __init__(self, progress: Progress | None) -> None:
        self._progress = progress
        self._held: list[BaseException] = []
        self._handlers: dict[int, Callable[[int, FrameType | None], Any]] = {}
        self.hook = raw.snw_progress()

    def _report(self, _context: int, task: bytes, share: float) -> bool:
        try:
            if self._progress and not self._held and self._progress(text(task), share) is False:
                return False
        except BaseException as error:
            self._held.append(error)
        return not self._held

    def _on_signal(self, number: int, frame: FrameType | None) -> None:
        try:
            self._handlers[number](number, frame)
        except BaseException as error:
            self._held.append(error)

    def __enter__(self) -> LongCall:
        if threading.current_thread() is threading.main_thread():
            for number in _STOPPING_SIGNALS:
                handler = signal.getsignal(number)
                if callable(handler):
                    self._handlers[number] = handler
                    signal.signal(number, self._on_signal)
        if self._progress or self._handlers:
            self.hook.report = raw.snw_progress_report(self._report)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        self._progress = None  # what was made keeps its def, and so this object
        if self._held:
            raise self._held[0] from None
