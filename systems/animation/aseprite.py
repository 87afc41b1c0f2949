"""Reads the JSON file that Aseprite writes beside a sprite sheet, in either of its layouts."""

import json
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from ...ecs.scene.text_files import read_text
from ...psr import SceneError
from ..geometry import MAX_PIXELS
from ..images import TileImage
from .clips import Clip, Frame

_MOST_FRAMES = 10_000
_DIRECTIONS = "forward", "reverse", "pingpong", "pingpong_reverse"
UNTAGGED = "default"
"""A sheet with no tags has one clip of this name, with all its frames."""


class _Cel(NamedTuple):
    """Where one frame is on the sheet."""

    region: tuple[int, int, int, int]
    corner: tuple[int, int]
    """A trimmed frame's region goes here on its canvas."""
    canvas: tuple[int, int]
    seconds: float


class Tag(NamedTuple):
    """The numbers of a clip's frames in the order of play, and whether they repeat for ever."""

    numbers: list[int]
    loop: bool


class Sheet(NamedTuple):
    """What an export says."""

    image_name: str
    cels: list[_Cel]
    tags: dict[str, Tag]

    def frame(self, number: int, image: Any) -> Frame:
        """Returns a frame of the sheet's image, with what was trimmed off it put back.

        Raises `SceneError` if there is no such frame.
        """
        if number >= len(self.cels):
            raise SceneError(f"there is no frame {number}: the sheet has {len(self.cels)}, from 0")
        region, corner, canvas, seconds = self.cels[number]
        if region[2:] == canvas:
            return Frame(seconds=seconds, region=region, image=image)
        if not isinstance(image, str):
            raise SceneError("a trimmed sheet needs its image as a file; leave out `sprite.image`")
        placed = np.array([[0, *corner, 0]], np.int32)
        whole = TileImage(list(canvas), [[image, list(region), None]], placed)
        return Frame(seconds=seconds, region=(0, 0, *canvas), image=whole)

    def clips(self, image: Any) -> dict[str, Clip]:
        """Returns a clip for each tag."""
        frames = [self.frame(number, image) for number in range(len(self.cels))]
        return {
            name: Clip(tuple(frames[number] for number in tag.numbers), loop=tag.loop)
            for name, tag in self.tags.items()
        }


def read_sheet(path: Path) -> Sheet:
    """Returns what an export says. Raises `SceneError`, in one line, for any other file."""
    try:
        return _sheet_of(json.loads(read_text(path)))
    except json.JSONDecodeError as error:
        reason = f"it is not JSON at line {error.lineno}"
    except KeyError as error:
        reason = f"it lacks {error}"
    except _MisfitError as error:
        reason = str(error)
    except (SceneError, TypeError, ValueError, AttributeError, OverflowError, RecursionError):
        reason = "its contents have another form"
    raise SceneError(f"'{path.name}' is not Aseprite's JSON export of a sprite sheet: {reason}")


class _MisfitError(Exception):
    """The file has the form of an export, and values that none has."""


def _sheet_of(data: Any) -> Sheet:
    frames = data["frames"]
    entries = list(frames.values()) if isinstance(frames, dict) else frames
    if not 0 < len(entries) <= _MOST_FRAMES:
        raise _MisfitError(f"it has {len(entries):,} frames, and may have 1 to {_MOST_FRAMES:,}")
    cels = list(map(_cel_of, entries))
    meta = data["meta"]
    tags: dict[str, Tag] = {}
    for entry in meta.get("frameTags") or ():
        tags.setdefault(str(entry["name"]), _tag_of(entry, len(cels)))
    # The image's folder is the artist's, so only its name is of use.
    image_name = PurePosixPath(meta.get("image", "").replace("\\", "/")).name
    return Sheet(image_name, cels, tags or {UNTAGGED: Tag(list(range(len(cels))), loop=True)})


def _cel_of(entry: Any) -> _Cel:
    if entry.get("rotated"):
        raise _MisfitError("it has rotated frames")
    x, y, width, height = (int(entry["frame"][key]) for key in "xywh")
    trim = entry.get("spriteSourceSize") or {"x": 0, "y": 0, "w": width, "h": height}
    source = entry.get("sourceSize") or trim
    # Inner padding makes a frame larger on every side than what it shows.
    padding = max(width - int(trim["w"]), 0) // 2
    region = x + padding, y + padding, width - 2 * padding, height - 2 * padding
    corner = int(trim["x"]), int(trim["y"])
    canvas = int(source["w"]), int(source["h"])
    numbers = *region, *corner, *canvas
    if min(numbers) < 0 or min(canvas) < 1 or max(*numbers, canvas[0] * canvas[1]) > MAX_PIXELS:
        raise _MisfitError(f"a frame's size is negative, or over {MAX_PIXELS:,} pixels")
    return _Cel(region, corner, canvas, min(max(int(entry["duration"]), 1), 10**9) / 1000)


def _tag_of(entry: Any, frame_count: int) -> Tag:
    first, last = int(entry["from"]), int(entry["to"])
    direction = entry.get("direction", "forward")
    repeats = int(entry.get("repeat", 0))
    if not 0 <= first <= last < frame_count or direction not in _DIRECTIONS:
        raise _MisfitError(f"the tag '{entry['name']}' has frames or a direction that do not exist")
    if not 0 <= repeats * (last - first + 1) <= _MOST_FRAMES:
        raise _MisfitError(f"the tag '{entry['name']}' plays more than {_MOST_FRAMES:,} frames")
    run = list(range(first, last + 1))
    if direction.endswith("reverse"):
        run.reverse()
    if not direction.startswith("pingpong"):
        return Tag(run * max(repeats, 1), loop=not repeats)
    if not repeats:
        return Tag(run + run[-2:0:-1], loop=True)
    numbers = run[:1]
    for _ in range(repeats):  # Each way counts as one repeat, and an end is shown once.
        numbers += run[1:]
        run.reverse()
    return Tag(numbers, loop=False)
