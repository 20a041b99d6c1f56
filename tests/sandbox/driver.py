"""Runs the sandbox on a display of its own, and follows the state that --watch prints."""
import contextlib
import json
import os
import struct
import subprocess
import threading
import time
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

State = dict[str, Any]
Self = TypeVar("Self")
STALL_S = 120  # of real time with no frame; every other limit is in simulated time


@contextlib.contextmanager
def display() -> Iterator[dict[str, str]]:
    """An Xvfb that listens on no network; gives the environment for its clients."""
    command = "Xvfb -displayfd 1 -screen 0 1000x700x24 -nolisten tcp -noreset"
    server = subprocess.Popen(command.split(), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
    try:
        assert server.stdout
        yield os.environ | {"DISPLAY": ":" + server.stdout.readline().strip()}
    finally:
        server.terminate()
        server.wait()


class Sandbox:
    def __init__(self, build: Path, arguments: list[str], environment: dict[str, str], log: Path) -> None:
        self.log = log
        self.states: list[State] = []
        with log.open("w") as errors:
            self.process = subprocess.Popen([build / "sinew-sandbox", *arguments], env=environment, text=True,
                                            stdout=subprocess.PIPE, stderr=errors)
        self.other_output: list[str] = []
        self.reader = threading.Thread(target=self.read, daemon=True)
        self.reader.start()

    def __enter__(self: Self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def read(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            if line.startswith('{"time"'):
                self.states.append(json.loads(line))
            else:
                self.other_output.append(line)

    def next_state(self) -> State:
        seen, start = len(self.states), time.monotonic()
        while len(self.states) == seen:
            assert self.process.poll() is None, "the sandbox ended: " + self.log.read_text()
            assert time.monotonic() - start < STALL_S, "the sandbox stalls"
            time.sleep(0.002)
        return self.states[-1]

    def until(self, what: str, holds: Callable[[State], object], within_s: float = 4) -> State:
        state = self.next_state()
        end_s, last_frame = state["time"] + within_s, len(self.states) + 3000
        while not holds(state):
            assert state["time"] < end_s and len(self.states) < last_frame, f"never happened: {what}; last: {state}"
            state = self.next_state()
        return state

    def wait(self, seconds: float) -> State:
        end_s = self.next_state()["time"] + seconds
        return self.until("time passes", lambda state: state["time"] >= end_s, seconds + 1)

    def stop(self) -> None:
        self.process.terminate()
        assert self.process.wait(STALL_S) == 0, self.log.read_text()
        self.reader.join()


def predict(kind: int, left: int, above: int, corner: int) -> int:
    """What each of PNG's five filters expects a byte to be."""
    if kind < 4:
        return (0, left, above, (left + above) // 2)[kind]
    return min(left, above, corner, key=lambda near: abs(left + above - corner - near))


def read_png(path: Path) -> list[list[tuple[int, ...]]]:
    """Rows of pixels, from an RGB PNG."""
    data, packed, at = path.read_bytes(), b"", 8
    width, height = struct.unpack(">II", data[16:24])
    while at < len(data):
        size, kind = struct.unpack_from(">I4s", data, at)
        packed += data[at + 8:at + 8 + size] if kind == b"IDAT" else b""
        at += size + 12
    raw, rows, above = zlib.decompress(packed), [], bytearray(3 * width + 3)
    for start in range(0, height * (3 * width + 1), 3 * width + 1):
        row = bytearray(3) + raw[start + 1:start + 1 + 3 * width]
        for k in range(3, len(row)):
            row[k] = (row[k] + predict(raw[start], row[k - 3], above[k], above[k - 3])) & 255
        rows.append([tuple(row[k:k + 3]) for k in range(3, len(row), 3)])
        above = row
    return rows


def expect_picture(rows: list[list[tuple[int, ...]]]) -> None:
    colours = {pixel for row in rows for pixel in row}
    assert len(colours) > 200, f"the picture has only {len(colours)} colours"
    assert sum(red > blue + 60 for row in rows for red, _, blue in row) > 20, "no wood is in the picture"
