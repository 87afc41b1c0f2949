"""A message is a header, and then JSON and arrays, which are deflated if that is worth it."""

import enum
import json
import math
import struct
import zlib
from typing import NamedTuple

from ...psr import Plain
from ...psr.packing import Packed, join_arrays, pack, split_arrays, unpack
from .errors import MirrorError, refusing_malformed

VERSION = 1
STATE_LIMIT = 32 * 2**20
"""Bytes of a message to a mirror, both as it is sent and unpacked."""
REPLY_LIMIT = 16 * 2**10
"""Likewise, of one from a mirror."""
HEARTBEAT = 30
"""After so many calls of `outgoing` with no news, either side speaks, so that a loss shows."""

_MARK = b"sk"
_HEADER = struct.Struct("<2sBBII")
"""The mark, the version, the topic, the serial number, and a CRC of all else."""
_PLAIN, _DEFLATED = b"=", b"z"


class Topic(enum.IntEnum):
    FULL = 1
    UPDATE = 2
    GRANTS = 3
    REPLY = 4


class Message(NamedTuple):
    topic: Topic
    serial: int
    body: bytes


def pack_body(data: Plain, limit: int, deflate: bool = True) -> bytes:
    text, marker, arrays = pack(data)
    index, raw = join_arrays(arrays)
    about = json.dumps([marker, index], separators=(",", ":")) if index else ""
    body = f"{about}\n{text}\n".encode() + raw
    _check_size(len(body) + _HEADER.size + 1, limit)
    if deflate and len(text) > 400 and len(deflated := zlib.compress(body, 1)) < len(body):
        return _DEFLATED + deflated
    return _PLAIN + body


def unpack_body(body: bytes, limit: int) -> Plain:
    with refusing_malformed():
        packing, body = body[:1], body[1:]
        if packing != _PLAIN:
            body = zlib.decompressobj().decompress(body, limit + 1)
            if len(body) > limit:
                raise MirrorError("oversized", f"it unpacks to over the limit of {limit:,} bytes")
        about, text, raw = body.split(b"\n", 2)
        marker, index = json.loads(about) if about else ("", [])
        arrays = split_arrays(index, raw)
        if any(math.prod(filter(None, array.shape)) > limit for array in arrays):
            raise ValueError("an array has endless empty rows")
        return unpack(Packed(text.decode(), marker, arrays))


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise MirrorError("oversized", f"a message of {size:,} bytes; the limit is {limit:,}")


def _checksum(topic: int, serial: int, body: bytes) -> int:
    return zlib.crc32(body, serial ^ topic << 24)


def sealed(topic: Topic, serial: int, body: bytes) -> bytes:
    return _HEADER.pack(_MARK, VERSION, topic, serial, _checksum(topic, serial, body)) + body


def opened(message: object, limit: int, last: int) -> Message:
    """`last` is the serial number of the latest that was taken."""
    if not isinstance(message, bytes | bytearray | memoryview):
        raise MirrorError("malformed", f"a message is bytes, not {type(message).__name__}")
    _check_size(len(message), limit)
    message = bytes(message)
    if len(message) <= _HEADER.size or not message.startswith(_MARK):
        raise MirrorError("malformed", "it is not a shardkit message")
    _, version, topic, serial, checksum = _HEADER.unpack_from(message)
    if version != VERSION:
        raise MirrorError("version", f"it has version {version}, and this shardkit has {VERSION}")
    body = message[_HEADER.size :]
    if checksum != _checksum(topic, serial, body) or topic not in list(Topic):
        raise MirrorError("malformed", "it is damaged or cut short")
    if serial == last:
        raise MirrorError("repeated", f"message {serial} has come already")
    if serial < last:
        raise MirrorError("out_of_order", f"message {serial} has come after message {last}")
    return Message(Topic(topic), serial, body)
