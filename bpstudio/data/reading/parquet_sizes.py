"""Checks the sizes that a Parquet file declares: polars ends the process on one it cannot allocate.

The footer and the page headers are Thrift structs in the compact protocol, whose fields are
known by their numbers in Apache's parquet.thrift.
"""

import io
from typing import Any

from bpstudio import progress

_TRUE, _FALSE, _BYTE, _DOUBLE, _BINARY, _STRUCT = 1, 2, 3, 7, 8, 12
_INTEGERS, _LISTS = (4, 5, 6), (9, 10)


def sizes_are_sound(content: bytes) -> bool:
    stream = io.BytesIO(content)
    try:
        stream.seek(len(content) - 8 - int.from_bytes(content[-8:-4], "little"))
        footer = _struct(stream)
        rows, groups, schema = footer[3], footer[4], footer[2]
        return (
            all(0 <= element.get(5, 0) < len(schema) for element in schema)  # its children
            and all(0 <= group[3] <= rows for group in groups)
            and all(_pages_fit(stream, chunk[3]) for group in groups for chunk in group[1])
        )
    except (LookupError, ValueError, TypeError, AttributeError, OverflowError, RecursionError):
        return False


def _pages_fit(stream: io.BytesIO, chunk: dict[int, Any]) -> bool:
    values, packed, start = chunk[5], chunk[7], chunk.get(11) or chunk[9]
    stream.seek(start)
    while values > 0 and stream.tell() < start + packed:
        progress.check_cancelled()
        page = _struct(stream)
        page_unpacked, page_packed = page[2], page[3]
        held = (page.get(5) or page.get(8) or {1: 0})[1]  # a data page of either version
        entries = page.get(7, {1: 0})[1]  # a dictionary's, each of at least a bit
        if not (0 <= held <= values and 0 <= entries <= 8 * page_unpacked):
            return False
        if not 0 <= page_packed <= packed:
            return False
        values -= held
        stream.seek(page_packed, io.SEEK_CUR)
    return bool(values == 0 and packed >= 0)


def _struct(stream: io.BytesIO) -> dict[int, Any]:
    fields, number = {}, 0
    while head := stream.read(1)[0]:
        step, kind = divmod(head, 16)
        number = number + step if step else _signed(stream)
        fields[number] = kind == _TRUE if kind in (_TRUE, _FALSE) else _value(stream, kind)
    return fields


def _value(stream: io.BytesIO, kind: int) -> Any:
    if kind in _INTEGERS:
        return _signed(stream)
    if kind in (_TRUE, _FALSE, _BYTE):
        return stream.read(1)[0]
    if kind in (_DOUBLE, _BINARY):
        length = 8 if kind == _DOUBLE else _unsigned(stream)
        if len(stream.read(length)) < length:
            raise ValueError("cut off")
        return None
    if kind in _LISTS:
        count, inner = divmod(stream.read(1)[0], 16)
        return [_value(stream, inner) for _ in range(_unsigned(stream) if count == 15 else count)]
    if kind == _STRUCT:
        return _struct(stream)
    raise ValueError("a type that Parquet does not use")


def _unsigned(stream: io.BytesIO) -> int:
    number = 0
    for shift in range(0, 70, 7):
        byte = stream.read(1)[0]
        number |= (byte & 127) << shift
        if byte < 128:
            return number
    raise ValueError("longer than 64 bits")


def _signed(stream: io.BytesIO) -> int:
    number = _unsigned(stream)
    return (number >> 1) ^ -(number & 1)
