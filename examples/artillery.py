"""Two players on terrain that can be dug and built.

Red walks with A and D, aims with W and S, fires with Space and changes tool with Q. Blue has the
arrows, Return and the right Shift.
"""

from dataclasses import dataclass
from pathlib import Path

import pygame

import shardkit as sk

TOOLS = ("shell", "dirt bomb", "digger", "girder")


@dataclass
class Kit(sk.Controller):
    """Aims, and keeps the tool in hand. Guns fire the first two, and it works the others itself."""

    start: float = sk.param(0.0, unit="°")
    turn: float = sk.input_port(0.0)
    swap: bool = sk.input_port(False)
    use: bool = sk.input_port(False)
    place: bool = sk.input_port(False)
    angle: float = sk.output_port(0.0, unit="°")
    shell: bool = sk.output_port(False)
    dirt_bomb: bool = sk.output_port(False)
    held: int = sk.state(0)

    def seed(self) -> None:
        self.angle = self.start

    def update(self, dt: float) -> None:
        self.angle += self.turn * 60 * dt
        self.held = (self.held + self.swap) % len(TOOLS)
        tool, destruction = TOOLS[self.held], self.app.service(sk.Destruction)
        self.shell, self.dirt_bomb = (self.use and tool == name for name in TOOLS[:2])
        if tool == "digger" and self.use and self.app.tick % 6 == 0:
            destruction.carve_area(self.area(), power=2, by=self.entity)  # too weak for rock
        elif tool == "girder" and self.place:
            destruction.fill(self.area(), self.app.entity("land"), "girder", by=self.entity)

    def area(self) -> list[sk.Vec2]:
        """What the digger would take, or where the girder would go."""
        ahead = sk.Vec2(1, 0).rotated(self.angle)
        feet = self.component(sk.Transform).position + sk.Vec2(0, 15)
        if TOOLS[self.held] == "girder":
            end, down = feet + ahead * 130, ahead.rotated(90 if ahead.x > 0 else -90) * 10
            return [feet, end, end + down, feet + down]
        middle = feet - (0, 22)
        return [
            middle + ahead * (24 if turn < 180 else 0) + ahead.rotated(turn - 90) * 22
            for turn in range(0, 360, 20)
        ]


def plugin(app: sk.App) -> None:
    app.register_part("kit", Kit)


def build() -> sk.Engine:
    scene = Path(__file__).with_suffix(".yaml")
    return sk.Engine.from_file(scene, plugins=[plugin])


def draw(engine: sk.Engine, screen: pygame.Surface, font: pygame.font.Font) -> None:
    screen.fill("lightsteelblue")
    engine.draw(screen)
    for kit in (part for part in engine.parts() if isinstance(part, Kit)):
        middle, tool = kit.component(sk.Transform).position, TOOLS[kit.held]
        pygame.draw.line(screen, "gray15", middle, middle + sk.Vec2(24, 0).rotated(kit.angle), 4)
        if tool in TOOLS[2:]:
            pygame.draw.aalines(screen, "white", True, kit.area())
        health = engine.get(f"{kit.entity}/vitals.fraction")
        screen.fill("limegreen", (middle.x - 20, middle.y - 34, 40 * health, 5))
        label = font.render(tool, True, "black", "ivory")
        screen.blit(label, label.get_rect(midbottom=middle - (0, 38)))


def main() -> None:
    pygame.init()
    engine, screen, clock = build(), pygame.display.set_mode((1200, 700)), pygame.time.Clock()
    font = pygame.font.Font(None, 20)
    while not pygame.event.peek(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            engine.process_event(event)
        engine.update(clock.tick(60) / 1000)
        draw(engine, screen, font)
        if len(players := engine.tagged("player")) == 1:
            pygame.display.set_caption(f"{engine.name(players[0])} wins")
        pygame.display.flip()


if __name__ == "__main__":
    main()
