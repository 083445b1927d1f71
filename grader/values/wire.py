"""The tagged format in which data crosses between processes.

A value is a one-byte tag and its payload. Decoding treats every byte as hostile: it builds only the types
named here and in `kinds`, under the limits below, and raises nothing but `WireError`.
"""

import math
import re
import struct
from collections.abc import Callable, Collection
from functools import lru_cache
from typing import Any

import numpy as np

from grader.values import kinds
from grader.values.outcome import Handle, Outcome, Pickled
from grader.values.record import checked

MAX_BYTES = 64 * 2**20
MAX_ITEMS = 2_000_000  # Python objects in one message; the entries of a numeric array do not count
MAX_DEPTH = 100
MAX_INT_BYTES = 2**16

_COUNT = struct.Struct("<I")
_FLOAT = struct.Struct("<d")
_CONSTANTS = {"N": None, "T": True, "F": False}
_CONTAINERS: dict[str, type] = {"l": list, "t": tuple, "e": set, "z": frozenset}
_TAGS = {kind: tag.encode() for tag, kind in _CONTAINERS.items()}
_NUMBERED_HANDLE = b"h" + _COUNT.pack(2) + b"i"
_SCALARS = (np.number, np.bool_, np.datetime64)
_DTYPE = re.compile(r"[<>|][biufcUSMm][1-9]\d{0,6}(\[\d{0,6}[a-zA-Z]{1,2}\])?")


class WireError(Exception):
    """A value that cannot be sent, or bytes that are not a value."""


def encode(value: Any, export: Callable[[Any], Any] | None = None) -> bytes:
    """`export` supplies what is sent in the place of an object that is not data: as a rule, a handle."""
    encoder = _Encoder(export)
    encoder.write(value, 0)
    if sum(map(len, encoder.parts)) > MAX_BYTES:
        raise WireError(f"it is larger than {MAX_BYTES // 2**20} MB")
    return b"".join(encoder.parts)


def decode(data: bytes, resolve: Callable[[Any], Any] | None = None) -> Any:
    """`resolve` turns each handle into whatever stands for its object on this side."""
    decoder = _Decoder(data, resolve)
    try:
        (value,) = decoder.read(1, 0)
    except WireError:
        raise
    except Exception as error:
        raise WireError(f"it is malformed ({type(error).__name__})") from error
    if decoder.at != len(data):
        raise WireError("it has bytes left over")
    return value


def refers_to_objects(data: bytes) -> bool:
    """Whether a message may hold a numbered handle, and so mean something else another time."""
    return _NUMBERED_HANDLE in data


class _Budget:
    items = 0

    def spend(self, is_sequence: bool, items: int, depth: int) -> None:
        self.items += items + (0 if is_sequence else 3)  # an empty set costs as much as several items
        if self.items > MAX_ITEMS:
            raise WireError(f"it has more than {MAX_ITEMS:,} items")
        if depth >= MAX_DEPTH:
            raise WireError(f"it is nested more than {MAX_DEPTH} deep")


@lru_cache(maxsize=1024)
def _array_header(dtype: np.dtype[Any], shape: tuple[int, ...]) -> bytes | None:
    if not _DTYPE.fullmatch(dtype.str):
        return None
    header = " ".join([dtype.str, *map(str, shape)]).encode()
    return _COUNT.pack(len(header)) + header


@lru_cache(maxsize=1024)
def _array_layout(header: bytes) -> tuple[np.dtype[Any], tuple[int, ...]]:
    dtype, *lengths = header.decode().split(" ", 64)
    shape = tuple(map(int, lengths))
    if not _DTYPE.fullmatch(dtype) or min(shape, default=0) < 0 or len(header) > 400:
        raise WireError("it has an array of an unknown kind")
    if math.prod(filter(None, shape)) > MAX_BYTES:  # an empty array may claim any other length
        raise WireError("it has too large an array")
    return np.dtype(dtype), shape


class _Encoder(_Budget):
    def __init__(self, export: Callable[[Any], Any] | None) -> None:
        self.export = export
        self.parts: list[bytes] = []
        self.size = 0

    def sized(self, tag: bytes, payload: bytes) -> None:
        self.claim(len(payload))
        self.parts += (tag, _COUNT.pack(len(payload)), payload)

    def claim(self, size: int) -> None:
        self.size += size
        if self.size > MAX_BYTES:
            raise WireError(f"it is larger than {MAX_BYTES // 2**20} MB")

    def many(self, tag: bytes, items: Collection[Any], depth: int) -> None:
        self.spend(tag in (b"l", b"t"), len(items), depth)
        self.parts += (tag, _COUNT.pack(len(items)))
        for item in items:
            self.write(item, depth + 1)

    def write(self, value: Any, depth: int) -> None:
        kind = type(value)
        if kind is str:
            self.sized(b"s", value.encode("utf-8", "surrogatepass"))
        elif kind in _TAGS:
            self.many(_TAGS[kind], value, depth)
        elif value is None or kind is bool:
            self.parts.append(b"N" if value is None else b"T" if value else b"F")
        elif kind is float:
            self.parts += (b"f", _FLOAT.pack(value))
        elif kind is int:
            size = value.bit_length() // 8 + 1
            if size > MAX_INT_BYTES:
                raise WireError("it has too long an integer")
            self.sized(b"i", value.to_bytes(size, "little", signed=True))
        elif kind is dict:
            self.many(b"d", [part for pair in value.items() for part in pair], depth)
        elif kind is bytes:
            self.sized(b"b", value)
        elif (kind is np.ndarray or isinstance(value, _SCALARS)) and (
            header := _array_header(value.dtype, value.shape)
        ):
            self.claim(value.nbytes)
            self.parts += (b"a" if kind is np.ndarray else b"g", header, value.tobytes())
        elif kind is Outcome and not (value.error or value.printed or value.changed):
            self.many(b"o", (value.value,), depth)
        elif kind is Handle:
            self.many(b"h", (value.key, f"{value.kind}@{value.base}" if value.base else value.kind), depth)
        elif record := kinds.take_apart(value):
            self.many(b"r", record, depth)
        elif self.export:
            self.write(self.export(value), depth)
        else:
            raise WireError(f"a {kind.__name__} is not data")


class _Decoder(_Budget):
    def __init__(self, data: bytes, resolve: Callable[[Any], Any] | None) -> None:
        self.data = data
        self.resolve = resolve
        self.at = 0

    def read(self, count: int, depth: int) -> list[Any]:
        """The next values. A message that is cut short fails on a read, or on its length at the end."""
        data, at = self.data, self.at
        values: list[Any] = []
        for _ in range(count):
            tag = chr(data[at])
            if tag == "f":
                value = _FLOAT.unpack_from(data, at + 1)[0]
                at += 9
            elif tag in _CONSTANTS:
                value = _CONSTANTS[tag]
                at += 1
            else:
                start, size = at + 5, _COUNT.unpack_from(data, at + 1)[0]
                at = start + size
                if tag == "s":
                    value = data[start:at].decode("utf-8", "surrogatepass")
                elif tag in "ag":
                    value = _array(data[start:at], data, at)
                    at += value.nbytes
                    value = value[()] if tag == "g" else value
                elif tag == "b":
                    value = data[start:at]
                elif tag == "i":
                    if size > MAX_INT_BYTES:
                        raise WireError("it has too long an integer")
                    value = int.from_bytes(data[start:at], "little", signed=True)
                else:
                    self.at = start
                    value = self.whole(tag, size, depth)
                    at = self.at
            values.append(value)
        self.at = at
        return values

    def whole(self, tag: str, count: int, depth: int) -> Any:
        """A value that is made of others."""
        self.spend(tag in "lt", count, depth)
        items = self.read(count, depth + 1) if count else []
        if tag in _CONTAINERS:
            return _CONTAINERS[tag](items)
        if tag == "o":
            (value,) = items
            return Outcome(value)
        if tag == "d":
            return dict(zip(items[::2], items[1::2], strict=True)) if items else {}
        if tag == "h":
            kind, _, base = checked(items[1], str)[:300].partition("@")
            handle = Handle(checked(items[0], (int, str)), kind[:100], base)
            return self.resolve(handle) if self.resolve else handle
        if tag != "r":
            raise WireError("it has an unknown tag")
        value = kinds.put_together(items[0], items[1:])
        if isinstance(value, range):  # a few bytes here, but an array as soon as it is compared
            self.spend(False, len(value) // 8, depth)
        return self.resolve(value) if self.resolve and isinstance(value, Pickled) else value


def _array(header: bytes, data: bytes, at: int) -> np.ndarray:
    dtype, shape = _array_layout(header)
    array = np.ndarray(shape, dtype, data, at).copy()
    if dtype.kind == "U":
        array.tobytes().decode("utf-32-be" if dtype.byteorder == ">" else "utf-32-le", "surrogatepass")
    return array
