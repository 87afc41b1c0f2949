"""The bytes of a message: a header, and a body of JSON and arrays, which may be deflated."""

import contextlib
import enum
import json
import math
import struct
import zlib
from collections.abc import Iterator
from typing import Literal, NamedTuple

from ...ecs.state import describe_error
from ...psr import Plain, ShardkitError
from ...psr.errors import printable
from ...psr.packing import Packed, join_arrays, pack, split_arrays, unpack

VERSION = 1
STATE_LIMIT = 32 * 2**20
"""The most bytes in a message to a mirror, both as it is sent and when it is unpacked."""
REPLY_LIMIT = 16 * 2**10
"""The most bytes in a message from a mirror."""
HEARTBEAT = 30
"""After so many calls of `outgoing` with no news, either side speaks, so that a loss shows."""

_MARK = b"sk"
_HEADER = struct.Struct("<2sBBII")
"""The mark, the version, the topic, the serial number, and a checksum."""
# The first byte of a body is one of these two.
_PLAIN = b"="
_DEFLATED = b"z"
_SHORT_TEXT = 400
"""A body with no more JSON than this is not worth deflating."""

Reason = Literal[
    "malformed", "oversized", "repeated", "out_of_order", "version", "ungranted", "misuse"
]


class MirrorError(ShardkitError):
    """A mirror or an authority refused a message or a call, and nothing has changed."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(reason, message)
        self.reason = reason
        """The cause in one word, such as "malformed" or "out_of_order"."""

    def __str__(self) -> str:
        return printable(f"{self.reason.replace('_', ' ')}: {self.args[1]}")


@contextlib.contextmanager
def as_mirror_error() -> Iterator[None]:
    """Turns any other exception from the block into a `MirrorError` for a malformed message."""
    try:
        yield
    except MirrorError:
        raise
    except Exception as error:  # from whichever code was handed the data
        raise MirrorError("malformed", describe_error(error)) from error


class Topic(enum.IntEnum):
    """What a message holds. A mirror sends only `REPLY`, and an authority the others."""

    FULL = 1
    UPDATE = 2
    GRANTS = 3
    REPLY = 4


class Message(NamedTuple):
    """A message whose header has been checked."""

    topic: Topic
    serial: int
    """The sender counts its messages to each peer, from 1."""
    body: bytes


def pack_body(data: Plain, limit: int, deflate: bool = True) -> bytes:
    """Returns a line that lists the arrays, a line of JSON, and the arrays' bytes.

    Raises `MirrorError` if a message with this body would be over `limit` when it is unpacked.
    """
    text, marker, arrays = pack(data)
    index, raw = join_arrays(arrays)
    array_line = json.dumps([marker, index], separators=(",", ":")) if index else ""
    body = f"{array_line}\n{text}\n".encode() + raw
    _check_size(_HEADER.size + len(_PLAIN) + len(body), limit)
    if deflate and len(text) > _SHORT_TEXT:
        deflated = zlib.compress(body, level=1)
        if len(deflated) < len(body):
            return _DEFLATED + deflated
    return _PLAIN + body


def unpack_body(body: bytes, limit: int) -> Plain:
    """Returns the data that `pack_body` was given. Raises `MirrorError`."""
    with as_mirror_error():
        content = body[1:]
        if body[:1] != _PLAIN:
            content = zlib.decompressobj().decompress(content, limit + 1)
            if len(content) > limit:
                raise MirrorError("oversized", f"it unpacks to over the limit of {limit:,} bytes")
        array_line, text, raw = content.split(b"\n", 2)
        marker, index = json.loads(array_line) if array_line else ("", [])
        arrays = split_arrays(index, raw)
        # An array with a side of 0 takes no bytes, however long its other sides are.
        if any(math.prod(filter(None, array.shape)) > limit for array in arrays):
            raise ValueError("an array has endless empty rows")
        return unpack(Packed(text.decode(), marker, arrays))


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise MirrorError("oversized", f"a message of {size:,} bytes; the limit is {limit:,}")


def _checksum(topic: int, serial: int, body: bytes) -> int:
    """Returns the body's CRC, from a starting value that covers the topic and the serial too."""
    return zlib.crc32(body, serial ^ (topic << 24))


def pack_message(topic: Topic, serial: int, body: bytes) -> bytes:
    """Returns a body with its header in front."""
    return _HEADER.pack(_MARK, VERSION, topic, serial, _checksum(topic, serial, body)) + body


def unpack_message(message: object, limit: int, last_serial: int) -> Message:
    """Checks a message's header, and that it is later than `last_serial`. Raises `MirrorError`."""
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
    if serial == last_serial:
        raise MirrorError("repeated", f"message {serial} has come already")
    if serial < last_serial:
        raise MirrorError("out_of_order", f"message {serial} has come after message {last_serial}")
    return Message(Topic(topic), serial, body)
