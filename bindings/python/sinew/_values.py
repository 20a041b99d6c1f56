"""Between Python's values and arrays, and the library's structs."""

from __future__ import annotations

import ctypes
import dataclasses
import importlib
import itertools
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Callable, TypeVar, Union

from . import raw
from ._calls import text
from .errors import BadArgumentError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    Array = NDArray[np.float64]
else:

    class _Numpy:
        """Importing numpy takes longer than most retargets, so it waits for the first array."""

        def __getattr__(self, name):
            return getattr(importlib.import_module("numpy"), name)

    np = _Numpy()
    Array = ArrayLike = Any

__all__ = ["Array", "ArrayLike", "np"]

FilePath = Union[str, "os.PathLike[str]"]
Vector = tuple[float, float, float]
T = TypeVar("T")
IDENTITY = (0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)
_WIDTHS = {raw.snw_vec3: 3, raw.snw_quat: 4, raw.snw_pose: 7}


def encode(value: FilePath | None) -> bytes | None:
    if value is None:
        return None
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise BadArgumentError(f"{value!r} holds a zero character")
    return encoded


def new(kind: Callable[[], T]) -> T:
    """A def with the library's defaults."""
    struct: Any = kind()
    getattr(raw, "snw_init_" + kind.__name__.removeprefix("snw_"))(struct, ctypes.sizeof(struct))
    made: T = struct
    return made


def listed(get: Callable[[int], Any]) -> list[Any]:
    """What a function gives from index 0 until NULL."""
    return list(itertools.takewhile(bool, map(get, itertools.count())))


def index_of(names: Sequence[str], name: str, what: str) -> int:
    if name not in names:
        raise BadArgumentError(f"{what} is one of {', '.join(each for each in names if each)}, not {name!r}")
    return names.index(name)


def array(value: ArrayLike, shape: tuple[int | None, ...], what: str, dtype: str = "float64") -> NDArray[Any]:
    """A copy that C can read. None in `shape` is any length."""
    found = np.array(value, order="C")
    if found.ndim != len(shape) or any(want not in (None, got) for want, got in zip(shape, found.shape)):
        wanted = ", ".join("any" if length is None else str(length) for length in shape)
        raise BadArgumentError(f"{what} must have the shape ({wanted}), not {found.shape}")
    converted: NDArray[Any] = found.astype(dtype, copy=False)
    if converted.dtype.kind != "f" and not np.array_equal(converted, found):
        raise BadArgumentError(f"{what} must be whole numbers that fit in {dtype}")
    return converted


def point_at(values: NDArray[Any], kind: Any) -> Any:
    """A pointer that keeps the array alive, also once it is put in a struct."""
    return (kind * (values.nbytes // ctypes.sizeof(kind))).from_buffer(values.reshape(-1))


def to_struct(kind: Any, value: Any, what: str) -> Any:
    """An snw_vec3, snw_quat or snw_pose. A position alone will do for a pose."""
    numbers = [float(number) for number in value]
    if kind is raw.snw_pose and len(numbers) == 3:
        numbers += IDENTITY[3:]
    if len(numbers) != _WIDTHS[kind]:
        raise BadArgumentError(f"{what} needs {_WIDTHS[kind]} numbers, not {len(numbers)}")
    return kind.from_buffer_copy((ctypes.c_double * len(numbers))(*numbers))


def vector(value: ArrayLike) -> Any:
    return to_struct(raw.snw_vec3, value, "a vector")


def numbers_of(struct: Any) -> Any:
    return tuple((ctypes.c_double * _WIDTHS[type(struct)]).from_buffer_copy(struct))


def fill(struct: T, settings: Mapping[str, Any]) -> T:
    """Sets a def's plain fields by their C names, so new fields need no code here. None keeps the default."""
    kinds = dict(struct._fields_)  # type: ignore[attr-defined]
    for name, value in settings.items():
        kind = kinds.get(name)
        code = getattr(kind, "_type_", None)
        if value is None and kind is not None:
            continue
        if kind in _WIDTHS:
            value = to_struct(kind, value, name)
        elif kind is ctypes.c_char_p:
            value = encode(value)
        elif code is ctypes.c_double and hasattr(kind, "_length_"):
            value = kinds[name](*array(value, (kinds[name]._length_,), name))
        elif not isinstance(code, str) or code == "P" or (name.endswith(("_count", "size")) and name != "thread_count"):
            # Pointers are no settings, nor are their counts: a wrong one would make the library read past the end.
            raise TypeError(f"{type(struct).__name__} has no setting {name!r}")
        setattr(struct, name, value)
        if isinstance(value, int) and getattr(struct, name) != value:
            raise BadArgumentError(f"{name} cannot be {value}")
    return struct


def read(kind: type[T], struct: Any, /, **given: Any) -> T:
    """A dataclass from the struct's fields of the same names."""
    for field in dataclasses.fields(kind):  # type: ignore[arg-type]
        if field.name not in given:
            value = getattr(struct, field.name)
            if type(value) in _WIDTHS:
                value = numbers_of(value)
            given[field.name] = text(value) if isinstance(value, bytes) else value
    return kind(**given)
