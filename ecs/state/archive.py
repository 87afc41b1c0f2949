"""The zip file that a checkpoint or an older recording is. Each part is JSON and arrays."""

import contextlib
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from ...psr import CheckpointError, Plain
from ...psr.errors import reason_of
from ...psr.files import replacing
from ...psr.packing import Packed, join_arrays, pack, split_arrays, unpack

FORMATS = {"checkpoint": 1, "recording": 2}
"""The latest of each kind that is a zip file."""
RECORDING_MARK = b"shardkit recording, format "
"""How a recording of a later format starts."""
_ZIP_MARK = b"PK\x03\x04"
MAX_BYTES = 512 * 2**20
"""Unpacked."""
_HEADER = "header.json"
_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)
"""What code that trusts its data raises for data that is not as it should be."""


def is_archive(path: str | os.PathLike[str]) -> bool:
    """Whether a file is a checkpoint or a recording, as against a scene."""
    return _start_of(path).startswith((_ZIP_MARK, RECORDING_MARK))


def _start_of(path: str | os.PathLike[str]) -> bytes:
    with contextlib.suppress(OSError, ValueError), Path(path).open("rb") as file:
        return file.read(len(RECORDING_MARK))
    return b""


def write_archive(
    path: Path,
    kind: str,
    header: Plain,
    parts: Mapping[str, Plain],
    verify: "Callable[[Archive], object] | None" = None,
) -> None:
    """Equal contents give equal bytes. Raises `CheckpointError`, and then the old file stands.

    `verify` reads the new file before that takes the old one's place.
    """
    members: dict[str, bytes] = {}
    header = {"shardkit": kind, "format": FORMATS[kind], **header, "parts": {}}
    for name, data in parts.items():
        try:
            text, marker, arrays = pack(data)
        except (TypeError, ValueError, RecursionError) as error:
            raise CheckpointError(f"{path}: its {name} cannot be saved: {error}") from None
        index, raw = join_arrays(arrays)
        own = {f"{name}.json": text.encode()}
        if index:
            own |= {f"{name}.arrays.json": json.dumps(index).encode(), f"{name}.bin": raw}
        sums = {member: zlib.crc32(content) for member, content in own.items()}
        header["parts"][name] = {"marker": marker, "has_arrays": bool(index), "checksums": sums}
        members |= own
    members = {_HEADER: json.dumps(header, indent=1).encode(), **members}
    if sum(map(len, members.values())) > MAX_BYTES:
        raise CheckpointError(f"{path}: it would be over the limit of {MAX_BYTES >> 20} MB")
    try:
        with replacing(path) as file:
            with zipfile.ZipFile(file, "w") as archive:
                for name, content in members.items():
                    archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
            if verify is not None:
                with zipfile.ZipFile(file) as archive:
                    verify(Archive(archive))
    except (OSError, ValueError) as error:
        raise CheckpointError(f"{path}: cannot write the file: {reason_of(error)}") from None


class Archive:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise CheckpointError(f"it unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        self.header: Plain = _HEADER in archive.namelist() and json.loads(self._read(_HEADER))
        if not isinstance(self.header, dict) or "shardkit" not in self.header:
            raise CheckpointError("it is a zip file, but not one that shardkit saved")
        latest = FORMATS.get(self.header["shardkit"], 1)
        if (version := self.header["format"]) not in range(1, latest + 1):
            raise CheckpointError(
                f"it has format {version}, and this shardkit reads up to {latest}: "
                "it was saved by a newer version"
            )

    def _read(self, name: str) -> bytes:
        member = self._archive.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise CheckpointError("it is packed in a way that shardkit does not use")
        with self._archive.open(member) as file:
            return file.read(member.file_size + 1)  # which bounds what a false size can unpack

    def is_edited(self, name: str) -> bool:
        """Whether a part is known not to be as it was written. The first release kept no sums."""
        sums = self.header["parts"][name].get("checksums", {})
        return any(own != self._archive.getinfo(member).CRC for member, own in sums.items())

    def part(self, name: str) -> Plain:
        about, arrays = self.header["parts"][name], []
        if about["has_arrays"]:
            index = json.loads(self._read(f"{name}.arrays.json"))
            arrays = split_arrays(index, self._read(f"{name}.bin"))
        return unpack(Packed(self._read(f"{name}.json").decode(), about["marker"], arrays))


@contextlib.contextmanager
def reading_archive(path: Path, kind: str) -> Iterator[Archive]:
    """Whatever is wrong with the file comes out of the block as a `CheckpointError`."""
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as opened:
            archive = Archive(opened)
            if (found := archive.header["shardkit"]) != kind:
                raise CheckpointError(f"it is a {found}, not a {kind}")
            yield archive
    except CheckpointError as error:
        raise CheckpointError(f"{path}: {error}") from error.__cause__
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, *_DAMAGE) as error:
        if isinstance(error, OSError) and error.filename:
            cause = f"cannot read the file: {reason_of(error)}"
        elif _start_of(path) == RECORDING_MARK:
            cause = f"it is a recording, not a {kind}"
        elif is_archive(path):
            cause = f"it is damaged or cut short ({describe(error)})"
        else:
            cause = f"it is not a shardkit {kind}"
        raise CheckpointError(f"{path}: {cause}") from None


def describe(error: Exception) -> str:
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)[:300]
