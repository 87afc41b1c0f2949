"""A custom subsystem: a controller, an actuator and their repository."""

from dataclasses import dataclass
from pathlib import Path

import pygame

import shardkit as sk


@dataclass
class Battery:
    charge: float = sk.param(0.0, "At full power.", unit="s", min=0)


@dataclass
class HoldHeight(sk.Controller):
    height: float = sk.param(300.0, "The y to stay at.", unit="px")
    power: float = sk.output_port(0.0)
    battery: Battery = sk.uses("battery")

    def update(self, dt: float) -> None:
        too_low = self.component(sk.Transform).position.y - self.height
        self.power = 0.5 + too_low * 0.01 + self.component(sk.Body).velocity.y * 0.005
        self.active = self.battery.charge > 0


@dataclass
class Rotor(sk.Actuator):
    lift: float = sk.param(1800.0, "At full power.", min=0)
    charge: float = sk.param(5.0, "What the battery starts with.", unit="s", min=0)
    power: float = sk.input_port(0.0, min=0, max=1)
    battery: Battery = sk.creates("battery")

    def seed(self) -> None:
        self.battery.charge = self.charge

    def update(self, dt: float) -> None:
        used = min(self.power * dt, self.battery.charge)
        self.battery.charge -= used
        self.component(sk.Body).apply_force((0, -self.lift * used / dt))


def hover_plugin(app: sk.App) -> None:
    app.register_part("hold_height", HoldHeight)
    app.register_part("rotor", Rotor)


def main() -> None:
    engine = sk.Engine.from_file(Path(__file__).with_suffix(".yaml"), plugins=[hover_plugin])
    screen, clock = pygame.display.set_mode((800, 600)), pygame.time.Clock()
    engine.observe(
        "drone/flight/battery.charge",
        lambda change: pygame.display.set_caption(f"Hold Up to climb. Battery: {change.value:.1f}"),
    )
    while not pygame.event.peek(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            engine.process_event(event)
        engine.update(clock.tick(60) / 1000)
        screen.fill("lightsteelblue")
        engine.draw(screen)
        pygame.display.flip()


if __name__ == "__main__":
    main()
