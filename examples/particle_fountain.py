"""A fountain of 100,000 sparks. The mouse drags a whirlwind through it."""

from dataclasses import dataclass
from pathlib import Path

import pygame

import shardkit as sk


@dataclass
class Floor(sk.Force):
    """A force of our own: particles bounce off the line through its entity."""

    bounce: float = sk.param(0.4, min=0, max=1)

    def apply(self, cloud: sk.Cloud, place: sk.Transform, time: float, dt: float) -> None:
        cloud.vy[(cloud.y > place.world_position.y) & (cloud.vy > 0)] *= -self.bounce


def floor_plugin(app: sk.App) -> None:
    app.register_component("floor", Floor)


def main() -> None:
    engine = sk.Engine.from_file(Path(__file__).with_suffix(".yaml"), plugins=[floor_plugin])
    screen, clock = pygame.display.set_mode((1000, 700)), pygame.time.Clock()
    while not pygame.event.peek(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            engine.process_event(event)
        engine.update(clock.tick(60) / 1000)
        screen.fill("#0b0d18")
        engine.draw(screen)
        pygame.display.set_caption(f"{engine.particles.count:,} at {clock.get_fps():.0f} fps")
        pygame.display.flip()


if __name__ == "__main__":
    main()
