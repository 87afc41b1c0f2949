"""An esper game, its processors unchanged, in a world where things break."""

from dataclasses import dataclass

import esper
import pygame

import shardkit as sk


@dataclass
class Lifetime:
    left: float


@dataclass
class Cloud:
    x: float = 40.0
    until_next: float = 0.0


class Hail(esper.Processor):
    def process(self, dt: float) -> None:
        for _, cloud in esper.get_component(Cloud):
            cloud.x = 40 + (cloud.x + 290 * dt - 40) % 720
            cloud.until_next -= dt
            if cloud.until_next <= 0:
                cloud.until_next = 0.2
                esper.create_entity(
                    sk.Transform(position=sk.Vec2(cloud.x, 0)),
                    sk.Shape(circle=7),
                    sk.Body(mass=0.3, material="ice", velocity=sk.Vec2(0, 300)),
                    Lifetime(3.0),
                )


class Melt(esper.Processor):
    def process(self, dt: float) -> None:
        for entity, lifetime in esper.get_component(Lifetime):
            lifetime.left -= dt
            if lifetime.left <= 0:
                esper.delete_entity(entity)


def build() -> sk.Engine:
    engine = sk.Engine()
    engine.register_component("lifetime", Lifetime)  # so that snapshots and scenes know them
    engine.register_component("cloud", Cloud)
    with engine.esper_world():
        esper.create_entity(Cloud())
        esper.add_processor(Hail())
        esper.add_processor(Melt())
    engine.spawn(
        transform={"position": (400, 590)}, shape={"box": (800, 20)}, body={"type": "static"}
    )
    engine.spawn(
        name="roof",
        transform={"position": (400, 380)},
        shape={"box": (800, 36)},
        destructible={"material": "glass", "chunks": 160, "anchor": ["left", "right"]},
    )
    return engine


def main() -> None:
    engine = build()
    screen, clock = pygame.display.set_mode((800, 600)), pygame.time.Clock()
    while not pygame.event.get(pygame.QUIT):
        engine.update(clock.tick(60) / 1000)
        screen.fill("slategray")
        engine.draw(screen)
        pygame.display.flip()


if __name__ == "__main__":
    main()
