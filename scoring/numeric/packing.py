"""Nested dataclasses of arrays to bytes and back, guided by their type hints, so that loading runs no stored code.

The bytes are a length, a JSON header of that length, and the arrays' buffers. Unpacked arrays are read-only views.
"""

import dataclasses
import json
import math
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, TypeVar, Union, cast, get_args, get_origin, get_type_hints

import numpy as np
from numpy.lib.format import descr_to_dtype, dtype_to_descr
from numpy.typing import NDArray

T = TypeVar("T")

_ALIGNMENT = 16
_LENGTH_BYTES = 8


class PackingError(ValueError):
    """The bytes are not a packed value of the expected type."""


def pack(value: object) -> bytes:
    return b"".join(_pieces(value))


def pack_in_parts(value: object, size: int) -> Iterator[bytes]:
    """The same bytes, about `size` at a time, so that a large value is never held twice."""
    part = bytearray()
    for piece in _pieces(value):
        for start in range(0, len(piece), size):
            if len(part) >= size:
                yield bytes(part)
                part.clear()
            part += piece[start : start + size]
    yield bytes(part)


def _pieces(value: object) -> list[memoryview | bytes]:
    buffers: list[memoryview | bytes] = []
    size = 0

    def describe(part: Any) -> Any:
        nonlocal size
        if isinstance(part, np.ndarray):
            offset, padding = size, -part.nbytes % _ALIGNMENT
            buffers.extend([np.ascontiguousarray(part).reshape(-1).view(np.uint8).data, bytes(padding)])
            size += part.nbytes + padding
            return {"dtype": dtype_to_descr(part.dtype), "shape": part.shape, "offset": offset}
        if dataclasses.is_dataclass(part):
            return [describe(getattr(part, name)) for name in _fields(type(part))]
        if isinstance(part, Mapping):
            return [[describe(key), describe(item)] for key, item in part.items()]
        if isinstance(part, list | tuple):
            return [describe(item) for item in part]
        return part.item() if isinstance(part, np.generic) else part

    header = json.dumps(describe(value), separators=(",", ":")).encode()
    header += b" " * (-(_LENGTH_BYTES + len(header)) % _ALIGNMENT)
    return [len(header).to_bytes(_LENGTH_BYTES), header, *buffers]


def unpack(kind: type[T], data: bytes) -> T:
    start = _header_end(data)
    try:
        return cast(T, _restore(kind, json.loads(data[_LENGTH_BYTES:start]), _Buffers(memoryview(data)[start:])))
    except (ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
        raise PackingError(f"These bytes do not hold a {kind.__name__}.") from error


def value_count(data: bytes) -> int:
    """At least as many as the header describes, told without the memory that parsing it would take."""
    return sum(data.count(sign, _LENGTH_BYTES, _header_end(data)) for sign in (b",", b"[", b"{"))


def conforms(hint: Any, value: Any) -> bool:
    """Whether an unpacked value has the declared type throughout. `unpack` alone takes the bytes' word for it."""
    origin, inner = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return any(conforms(option, value) for option in inner)
    if not isinstance(value, origin or (int | float if hint is float else hint)):
        return False
    if isinstance(value, np.ndarray):
        return value.dtype.isnative and np.issubdtype(value.dtype, get_args(inner[1])[0])
    if dataclasses.is_dataclass(hint):
        return all(conforms(field, getattr(value, name)) for name, field in _fields(hint).items())
    return not origin or all(conforms(inner[0], item) for item in cast(Any, value))


def layout_version(kind: type) -> str:
    return f"{zlib.crc32(layout(kind).encode()):08x}"


def layout(hint: Any) -> str:
    """The names and nesting of a type's fields: bytes packed under one layout cannot be read under another."""
    if dataclasses.is_dataclass(hint):
        return "(" + ",".join(name + layout(inner) for name, inner in _fields(hint).items()) + ")"
    return "".join(map(layout, get_args(hint)))


def _header_end(data: bytes) -> int:
    return min(len(data), _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES]))


class _Buffers:
    """Hands the arrays out in order. If they could overlap, a few bytes could stand for any amount of data."""

    def __init__(self, data: memoryview) -> None:
        self._data, self._used = data, 0

    def array(self, dtype: Any, shape: list[int], offset: int) -> NDArray[Any]:
        if offset < self._used:
            raise ValueError("Two arrays overlap.")
        flat = np.frombuffer(self._data, descr_to_dtype(dtype), math.prod(shape), offset)
        self._used = offset + flat.nbytes
        return flat.reshape(shape)


def _restore(hint: Any, part: Any, buffers: _Buffers) -> Any:
    if isinstance(part, dict):
        return buffers.array(**part)
    if dataclasses.is_dataclass(hint):
        return cast(Any, hint)(*_restore_each(_fields(hint).values(), part, buffers))
    if not isinstance(part, list):
        return part
    origin, inner = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return _restore(next(option for option in inner if option is not NoneType), part, buffers)
    if issubclass(origin, Mapping):
        return dict(_restore_each(inner, pair, buffers) for pair in part)
    if origin is tuple and inner[-1] is not Ellipsis:
        return tuple(_restore_each(inner, part, buffers))
    items = [_restore(inner[0], item, buffers) for item in part]
    return tuple(items) if origin is tuple else items


def _restore_each(hints: Any, parts: list[Any], buffers: _Buffers) -> Any:
    return [_restore(hint, part, buffers) for hint, part in zip(hints, parts, strict=True)]


def _declared_fields(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in dataclasses.fields(kind) if field.init}


_fields: Callable[[Any], dict[str, Any]] = cache(_declared_fields)
