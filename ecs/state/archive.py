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

_LATEST_FORMATS = {"checkpoint": 1, "recording": 2}
"""For each kind of file, the latest format that is a zip file."""
RECORDING_MARK = b"shardkit recording, format "
"""A recording of a later format, which is not a zip file, starts with these bytes."""
MAX_BYTES = 512 * 2**20
"""No file may unpack to more than this."""
_ZIP_MARK = b"PK\x03\x04"
_HEADER = "header.json"
_LONGEST_REASON = 300
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError)
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError)
"""Code that trusts its data raises these for data that is not as it should be."""


def is_archive(path: str | os.PathLike[str]) -> bool:
    """Returns whether a file is a checkpoint or a recording, and so not a scene."""
    return _first_bytes(path).startswith((_ZIP_MARK, RECORDING_MARK))


def _first_bytes(path: str | os.PathLike[str]) -> bytes:
    with contextlib.suppress(OSError, ValueError), Path(path).open("rb") as file:
        return file.read(len(RECORDING_MARK))
    return b""


def write_archive(
    path: Path,
    kind: str,
    header: Plain,
    parts: Mapping[str, Plain],
    verify: "Callable[[Archive], object]",
) -> None:
    """Writes a zip file, whose bytes depend only on its contents.

    `verify` reads the new file before that takes the old one's place. Raises `CheckpointError`,
    and then the old file is as it was.
    """
    header = {"shardkit": kind, "format": _LATEST_FORMATS[kind], **header}
    members = _pack_members(path, header, parts)
    if sum(map(len, members.values())) > MAX_BYTES:
        raise CheckpointError(f"{path}: it would be over the limit of {MAX_BYTES >> 20} MB")
    try:
        with replacing(path) as file:
            with zipfile.ZipFile(file, "w") as archive:
                for name, content in members.items():
                    undated = zipfile.ZipInfo(name)
                    archive.writestr(undated, content, zipfile.ZIP_DEFLATED, compresslevel=1)
            with zipfile.ZipFile(file) as archive:
                verify(Archive(archive))
    except (OSError, ValueError) as error:
        raise CheckpointError(f"{path}: cannot write the file: {reason_of(error)}") from None


def _pack_members(path: Path, header: Plain, parts: Mapping[str, Plain]) -> dict[str, bytes]:
    """Returns the files within the zip file, by name: the header, and up to three for each part."""
    members: dict[str, bytes] = {}
    contents = {}
    for name, data in parts.items():
        try:
            text, marker, arrays = pack(data)
        except (TypeError, ValueError, RecursionError) as error:
            raise CheckpointError(f"{path}: its {name} cannot be saved: {error}") from None
        index, raw = join_arrays(arrays)
        files = {f"{name}.json": text.encode()}
        if index:
            files[f"{name}.arrays.json"] = json.dumps(index).encode()
            files[f"{name}.bin"] = raw
        checksums = {member: zlib.crc32(content) for member, content in files.items()}
        contents[name] = {"marker": marker, "has_arrays": bool(index), "checksums": checksums}
        members |= files
    return {_HEADER: json.dumps(header | {"parts": contents}, indent=1).encode(), **members}


class Archive:
    """An open zip file that shardkit saved, in a format that this version can read."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise CheckpointError(f"it unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        self.header: Plain = None
        if _HEADER in archive.namelist():
            self.header = json.loads(self._read(_HEADER))
        if not isinstance(self.header, dict) or "shardkit" not in self.header:
            raise CheckpointError("it is a zip file, but not one that shardkit saved")
        latest = _LATEST_FORMATS.get(self.header["shardkit"], 1)
        version = self.header["format"]
        if version not in range(1, latest + 1):
            raise CheckpointError(
                f"it has format {version}, and this shardkit reads up to {latest}: "
                "it was saved by a newer version"
            )

    def _read(self, name: str) -> bytes:
        member = self._archive.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise CheckpointError("it is packed in a way that shardkit does not use")
        with self._archive.open(member) as file:
            # The stated size may be false, so no more than that is unpacked.
            return file.read(member.file_size + 1)

    def is_edited(self, name: str) -> bool:
        """Returns whether a part is known to have changed since it was written.

        That is never known of the first release's files, which have no checksums.
        """
        checksums = self.header["parts"][name].get("checksums", {})
        return any(
            checksum != self._archive.getinfo(member).CRC for member, checksum in checksums.items()
        )

    def part(self, name: str) -> Plain:
        """Returns the data of a part."""
        entry = self.header["parts"][name]
        arrays = []
        if entry["has_arrays"]:
            index = json.loads(self._read(f"{name}.arrays.json"))
            arrays = split_arrays(index, self._read(f"{name}.bin"))
        return unpack(Packed(self._read(f"{name}.json").decode(), entry["marker"], arrays))


@contextlib.contextmanager
def reading_archive(path: Path, kind: str) -> Iterator[Archive]:
    """Opens an archive. Whatever is wrong with it comes out of the block as a `CheckpointError`."""
    try:
        with path.open("rb") as file, zipfile.ZipFile(file) as opened:
            archive = Archive(opened)
            found = archive.header["shardkit"]
            if found != kind:
                raise CheckpointError(f"it is a {found}, not a {kind}")
            yield archive
    except CheckpointError as error:
        raise CheckpointError(f"{path}: {error}") from error.__cause__
    except (*_UNREADABLE, *_MALFORMED) as error:
        if isinstance(error, OSError) and error.filename:
            cause = f"cannot read the file: {reason_of(error)}"
        elif _first_bytes(path) == RECORDING_MARK:
            cause = f"it is a recording, not a {kind}"
        elif is_archive(path):
            cause = f"it is damaged or cut short ({describe_error(error)})"
        else:
            cause = f"it is not a shardkit {kind}"
        raise CheckpointError(f"{path}: {cause}") from None


def describe_error(error: Exception) -> str:
    """Returns a short reason, for a user, from an exception that bad data led to."""
    if isinstance(error, KeyError):
        return f"{error} is missing"
    return str(error)[:_LONGEST_REASON]
