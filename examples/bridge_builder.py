"""Drag between the dots to lay planks, and press space to send the truck. A right click undoes."""

import math
from typing import Any

import pygame

import shardkit as sk
from shardkit.keywords import BodyFields, JointFields

Dot = tuple[int, int]

DECK, LEFT, RIGHT, GRID = 360, 300, 660, 60
"""The height of the road, the edges of the gap, and the space between two dots."""
LONGEST, MOST_PLANKS = 140, 12
ROAD, BRACES = 1, 2
"""Collision layers. The truck drives on level planks, and passes the others."""


class Game:
    def __init__(self) -> None:
        self.plan: list[tuple[Dot, Dot]] = []
        self.build()

    def build(self, with_truck: bool = False) -> None:
        """A fresh world from the plan, which stands still until there is a truck."""
        self.engine = engine = sk.Engine(settings={"substeps": 4})
        for x in (LEFT - 200, RIGHT + 200):
            rock: BodyFields = {"type": "static", "material": "stone", "group": 1}
            engine.spawn(
                transform={"position": (x, DECK + 195)}, shape={"box": (400, 400)}, body=rock
            )
        ends: dict[Dot, list[int]] = {}
        for start, end in self.plan:
            plank = self.add_plank(sk.Vec2(*start), sk.Vec2(*end))
            for dot in (start, end):
                ends.setdefault(dot, []).append(plank)
        for dot, planks in ends.items():
            is_on_rock = dot[1] >= DECK and not LEFT < dot[0] < RIGHT
            holder = None if is_on_rock else planks.pop(0)
            for plank in planks:
                engine.spawn(joint={"a": plank, "b": holder, "at": dot})
        self.truck = self.add_truck() if with_truck else None

    def add_plank(self, start: sk.Vec2, end: sk.Vec2) -> int:
        angle, is_level = (
            math.degrees(math.atan2(end.y - start.y, end.x - start.x)),
            start.y == end.y,
        )
        return self.engine.spawn(
            transform={"position": (start + end) / 2, "angle": angle},
            shape={"box": ((end - start).length, 10 if is_level else 7)},
            body={"group": 1, "categories": ROAD if is_level else BRACES, "mass": 3},
            destructible={"pattern": "splinters", "chunks": 10, "stress": True},
        )

    def add_truck(self) -> int:
        motor: JointFields = {"motor_speed": 600, "motor_torque": 1e5}
        wheel: dict[str, Any] = {
            "shape": {"circle": 12},
            "body": {"mass": 2, "friction": 1.2, "mask": ROAD},
            "sprite": {"color": "gray15"},
        }
        truck = self.engine.spawn(
            transform={"position": (80, DECK - 32)},
            shape={"box": (76, 22)},
            body={"mass": 14, "mask": ROAD},
            sprite={"color": "firebrick"},
        )
        for x in (53, 107):
            self.engine.spawn(
                transform={"position": (x, DECK - 17)}, joint={"b": truck, **motor}, **wheel
            )
        return truck

    def lay(self, start: Dot, end: Dot) -> None:
        is_new = {(start, end), (end, start)}.isdisjoint(self.plan)
        if is_new and 0 < math.dist(start, end) <= LONGEST and len(self.plan) < MOST_PLANKS:
            self.plan.append((start, end))
            self.build()

    def undo(self) -> None:
        del self.plan[-1:]
        self.build()

    def status(self) -> str:
        if self.truck is None:
            return f"Planks left: {MOST_PLANKS - len(self.plan)}. Drag to lay one; space to try it."
        x, y = self.engine.physics.middle(self.truck)
        if y > DECK + 100:
            return "It fell. Press space, and try triangles."
        return "It got across!" if x > RIGHT + 60 else "Red planks are about to snap."


def dot_near(point: tuple[int, int]) -> Dot:
    return round(point[0] / GRID) * GRID, round(point[1] / GRID) * GRID


def main() -> None:
    pygame.init()
    game, screen, clock = Game(), pygame.display.set_mode((960, 600)), pygame.time.Clock()
    font, held = pygame.font.Font(None, 30), None
    while not pygame.event.peek(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            if event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
                game.build(with_truck=game.truck is None)
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_RIGHT:
                game.undo()
            elif event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
                held = dot_near(event.pos)
            elif event.type == pygame.MOUSEBUTTONUP and held:
                game.lay(held, dot_near(event.pos))
                held = None
        seconds = clock.tick(60) / 1000
        screen.fill("lightsteelblue")
        if game.truck is None:
            for x in range(LEFT - GRID, RIGHT + 2 * GRID, GRID):
                for y in range(DECK - 3 * GRID, DECK + 3 * GRID, GRID):
                    pygame.draw.circle(screen, "slategray", (x, y), 3)
        else:
            game.engine.update(seconds)
        game.engine.draw(screen, overlays="stress" if game.truck else "joints")
        if held:
            end = dot_near(pygame.mouse.get_pos())
            color = "saddlebrown" if math.dist(held, end) <= LONGEST else "red"
            pygame.draw.line(screen, color, held, end, 6)
        screen.blit(font.render(game.status(), True, "black"), (20, 20))
        pygame.display.flip()


if __name__ == "__main__":
    main()
