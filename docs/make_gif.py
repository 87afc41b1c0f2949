"""Makes the README's GIF of the scripted player: `python -m docs.make_gif`, from the root."""

import os
import tempfile
from pathlib import Path

import pygame

from benchmarks.player import Player
from shardkit import GifWriter
from shardkit.demo.game import Game
from shardkit.demo.window import window

SCENES = {"dam": (4.6, 7.4), "town": (5.4, 8.2), "planet": (1.6, 3.8), "chimney": (1.0, 3.2)}
"""The seconds of each level to show."""
EVERY = 5


def main() -> None:
    path = Path(__file__).with_name("play.gif")
    with (
        tempfile.TemporaryDirectory() as folder,
        GifWriter(path, fps=60 / EVERY, width=720) as gif,
    ):
        os.environ |= {"SDL_VIDEODRIVER": "dummy", "SHARDKIT_DATA": folder}
        for level, (start, end) in SCENES.items():
            with window(level):
                game = Game()
                for frame, _ in zip(range(round(end * 60)), Player(game).play(level), strict=False):
                    game.frame(1 / 60)
                    if frame >= start * 60 and frame % EVERY == 0:
                        gif.add(pygame.display.get_surface())
                game.screen.close()
    print(f"{path}: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
