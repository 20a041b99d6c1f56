"""The shared libraries that the wheel holds. ctypes releases the GIL for every call into them."""

import ctypes
import os
import sys

NATIVE = os.path.join(os.path.dirname(os.path.abspath(__file__)), "native")


def _open(name: str) -> ctypes.CDLL:
    parts = ("bin", f"{name}.dll") if sys.platform == "win32" else ("lib", f"lib{name}.so.1")
    return ctypes.CDLL(os.path.join(NATIVE, *parts))


sinew = _open("sinew")
sinew_io = _open("sinew_io")
