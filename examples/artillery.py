"""Two players on carvable terrain. Red: A, D, W, S and Space. Blue: the arrows and Return."""

from dataclasses import dataclass
from pathlib import Path

import pygame

import shardkit as sk


@dataclass
class Crank(sk.Controller):
    """Turns a held key into an angle."""

    start: float = sk.param(0.0, unit="°")
    turn: float = sk.input_port(0.0)
    angle: float = sk.output_port(0.0, unit="°")

    def seed(self) -> None:
        self.angle = self.start

    def update(self, dt: float) -> None:
        self.angle += self.turn * 45 * dt


def plugin(app: sk.App) -> None:
    app.register_part("crank", Crank)


def build() -> sk.Engine:
    scene = Path(__file__).with_suffix(".yaml")
    return sk.Engine.from_file(scene, plugins=[plugin])


def main() -> None:
    pygame.init()
    engine, screen, clock = build(), pygame.display.set_mode((1200, 700)), pygame.time.Clock()
    while not pygame.event.peek(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            engine.process_event(event)
        engine.update(clock.tick(60) / 1000)
        screen.fill("lightsteelblue")
        engine.draw(screen, overlays="parts")  # which shows where each gun points
        players = engine.tagged("player")
        for player in players:
            x, y = engine.get(f"{player}/transform.position")
            screen.fill(
                "limegreen", (x - 20, y - 32, 40 * engine.get(f"{player}/vitals.fraction"), 5)
            )
        if len(players) == 1:
            pygame.display.set_caption(f"{engine.name(players[0])} wins")
        pygame.display.flip()


if __name__ == "__main__":
    main()
