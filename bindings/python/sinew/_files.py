"""Files that were read, kept so that what was made of them can be pickled; and outputs."""

from __future__ import annotations

import contextlib
import ctypes
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from . import raw
from ._calls import Handle, check
from ._values import FilePath, encode
from .errors import BadArgumentError


def _read(path: str) -> bytes | None:
    """None leaves it to the library to say what is wrong, or to read a pipe."""
    if os.path.isfile(path):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            return file.read()
    return None


def _key(path: FilePath) -> str:
    return os.path.normpath(os.fspath(path).replace("\\", "/")).replace("\\", "/")


class Source:
    """A file's content, and the side files that go with it.

    With `files` None the library reads side files from the disk, exactly as it does for the command line.
    """

    def __init__(self, name: str, data: bytes | None, files: dict[str, bytes] | None, on_disk: bool) -> None:
        self.name, self.data, self.files, self.on_disk = name, data, files, on_disk

    @staticmethod
    def open(path: FilePath, data: bytes | None = None, files: Mapping[str, bytes] | None = None) -> Source:
        if isinstance(path, bytes):
            raise BadArgumentError("a path is text, and a file's content goes in `data` of load_take or load_rig")
        name = os.fspath(path)
        held = None if files is None else {_key(each): bytes(content) for each, content in files.items()}
        if data is not None or held is not None:
            return Source(name, None if data is None else bytes(data), held, held is None)
        data = _read(name)
        # The folder may change before side files are read.
        return Source(name if data is None else os.path.abspath(name), data, None, True)

    def holding(self, files: Mapping[str, bytes]) -> Source:
        """A copy that has these files too, and keeps each side file that is asked for."""
        held = {**(self.files or {}), **{_key(name): data for name, data in files.items()}}
        return Source(self.name, self.data, held, self.on_disk)

    def fetch(self, path: str) -> bytes | None:
        assert self.files is not None
        key = _key(path)
        data = self.files.get(key)
        if data is None and self.on_disk:
            data = _read(path)
            if data is not None:
                self.files[key] = data
        return data

    def _give(self, _context: int, path: bytes, out_bytes: Any, out_size: Any) -> bool:
        data = self.fetch(os.fsdecode(path))
        if data is not None:
            out_bytes[0], out_size[0] = ctypes.cast(ctypes.c_char_p(data), ctypes.c_void_p), len(data)
        return data is not None

    def describe(self, definition: Any) -> None:
        """Sets the `bytes`, `size` and `files` of a def, which must then outlive an asset that is loaded with it."""
        if self.data is not None:
            definition.bytes = ctypes.cast(ctypes.c_char_p(self.data), ctypes.c_void_p)
            definition.size = len(self.data)
        if self.files is not None:
            definition.files.read = raw.snw_files_read(self._give)


def refuse_overwriting(path: FilePath, inputs: Iterable[str]) -> None:
    if os.path.isfile(path) and any(os.path.isfile(each) and os.path.samefile(each, path) for each in inputs):
        raise BadArgumentError(f"{os.fspath(path)}: it is also an input: write to another name")


@contextlib.contextmanager
def file_output(path: FilePath) -> Iterator[Any]:
    """An snw_output whose file is replaced only if the block ends well."""
    output = ctypes.POINTER(raw.snw_output)()
    check(raw.snw_open_output, encode(path), ctypes.byref(output))
    try:
        yield output
    except BaseException:
        raw.snw_discard_output(output)
        raise
    check(raw.snw_commit_output, output)


def memory_output(name: str) -> Handle:
    output = Handle(raw.snw_output, raw.snw_discard_output)
    check(raw.snw_open_memory_output, encode(name), output.out)
    return output


def bytes_of(output: Handle) -> bytes:
    size = ctypes.c_size_t()
    start = raw.snw_get_output_bytes(output, size)
    if not start:
        raise MemoryError("out of memory for the output")
    return bytes((ctypes.c_char * size.value).from_address(start))


def write_file(path: FilePath, data: bytes) -> None:
    with file_output(path) as output:
        check(raw.snw_write_output, output, data, len(data))
