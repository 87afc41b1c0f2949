"""Writes the pictures that commands make."""

from pathlib import Path

import pygame

from ..psr import ShardkitError
from ..psr.errors import reason_of
from ..psr.files import replacing


def save_picture(surface: pygame.Surface, path: Path) -> None:
    """As PNG, unless the name asks for JPEG."""
    name = "picture.jpg" if path.suffix.lower() in (".jpg", ".jpeg") else "picture.png"
    try:
        with replacing(path) as file:
            pygame.image.save(surface, file, name)
    except (OSError, ValueError, pygame.error) as error:
        raise ShardkitError(f"{path}: cannot write the picture: {reason_of(error)}") from None
