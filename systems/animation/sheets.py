"""Finds the clips of an animation that has a `sheet`."""

import dataclasses
import os
import posixpath
from pathlib import Path
from typing import Any

from ...psr import SceneError, unknown
from ...psr.errors import within
from ...psr.files import tidy
from ..images import Sprite, TileImage
from .aseprite import Sheet, read_sheet
from .clips import Clip, Frame


class Sheets:
    """Reads each export once, and again when it has been saved."""

    def __init__(self) -> None:
        self._by_path: dict[Path, Sheet] = {}
        self._tagged_clips: dict[tuple[Path, str | None], dict[str, Clip]] = {}
        """These are the clips of each export, with each image that it has been used with."""

    def forget(self, path: Path) -> None:
        """Forgets a file that has been saved."""
        if self._by_path.pop(path, None):
            self._tagged_clips.clear()

    def _read(self, path: Path) -> Sheet:
        if path not in self._by_path:
            with within("sheet"):
                self._by_path[path] = read_sheet(path)
        return self._by_path[path]

    def image_of(self, file: str, sprite: Sprite, root: Path) -> str | None:
        """Returns the path of a sprite's image, or else its sheet's. It is None for a Surface.

        Raises `SceneError` if the sheet cannot be read, or its image is needed and missing.
        """
        if isinstance(sprite.image, TileImage):  # It shows a trimmed frame.
            return str(sprite.image.tiles[0][0])
        if sprite.image is not None:
            return sprite.image if isinstance(sprite.image, str) else None
        name = self._read(tidy(root / file)).image_name or Path(file).with_suffix(".png").name
        image = posixpath.join(posixpath.dirname(file), name)
        if not os.path.isfile(root / image):  # noqa: PTH113  (pathlib's raises for a long name)
            message = f"its image '{name}' is not beside it; put it there, or give `sprite.image`"
            raise SceneError.at(None, message, "sheet")
        return image

    def clips_of(
        self, file: str, image: str | None, written: dict[str, Clip], root: Path
    ) -> dict[str, Clip]:
        """Returns a clip for each of a sheet's tags, and a scene's clips with the sheet's frames.

        Raises `SceneError`.
        """
        path = tidy(root / file)
        sheet = self._read(path)
        if (path, image) not in self._tagged_clips:
            with within("sheet"):
                self._tagged_clips[path, image] = sheet.clips(image)
        clips = dict(self._tagged_clips[path, image])
        for name, clip in written.items():
            with within("clips"), within(name):
                if name not in clips and clip != Clip() and clip.frames == Clip().frames:
                    raise unknown("tag", name, sheet.tags)
                clips[name] = _on_sheet(clip, clips.get(name), sheet, image)
        return clips


def _on_sheet(clip: Clip, tagged: Clip | None, sheet: Sheet, image: Any) -> Clip:
    """Returns a clip that a scene has written. One with no frames of its own takes its tag's."""
    if tagged is not None and clip.frames == Clip().frames:
        if clip.rate == Clip().rate:
            return dataclasses.replace(tagged, loop=clip.loop)
        untimed = (dataclasses.replace(frame, seconds=None) for frame in tagged.frames)
        return dataclasses.replace(clip, frames=tuple(untimed))

    def placed(frame: Frame) -> Frame:
        if frame.region or frame.image:
            return frame
        return dataclasses.replace(sheet.frame(frame.number, image), seconds=frame.seconds)

    return dataclasses.replace(clip, frames=tuple(map(placed, clip.frames)))
