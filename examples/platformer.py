"""A platformer that keeps its own Space, handlers, sprites and scrolling.

Arrows run, Up jumps, and Space drops a bomb through the floor.
"""

import pygame
import pymunk

import shardkit as sk

PLAYER, COIN, SUBSTEPS = 1, 2, 3


class Game:
    def __init__(self) -> None:
        self.space, self.score = pymunk.Space(), 0
        self.space.gravity = (0, 1200)
        self.player = pymunk.Body(5, float("inf"))
        self.player.position = (60, 380)
        feet = pymunk.Poly.create_box(self.player, (22, 40))
        feet.collision_type = PLAYER
        self.space.add(
            self.player, feet, pymunk.Segment(self.space.static_body, (-400, 620), (3000, 620), 30)
        )
        self.coins = [
            pymunk.Circle(self.space.static_body, 9, (x, 370)) for x in range(300, 2400, 300)
        ]
        for coin in self.coins:
            coin.collision_type, coin.sensor = COIN, True
        self.space.add(*self.coins)
        self.space.on_collision(PLAYER, COIN, begin=self.collect)

        self.engine, self.sprites = sk.Engine(space=self.space), pygame.sprite.LayeredUpdates()
        self.floor = self.engine.spawn(
            transform={"position": (1200, 430)},
            shape={"box": (2400, 60)},
            destructible={
                "material": "stone",
                "pattern": "bricks",
                "chunks": 300,
                "anchor": ["left", "right"],
                "threshold": 3e6,  # a jump lands with about a quarter of this
                "rubble": {"lifetime": 4},
            },
        )
        self.engine.fill_group(self.sprites)

    def collect(self, arbiter: pymunk.Arbiter, space: pymunk.Space, _: object) -> None:
        self.score += 1
        self.coins.remove(arbiter.shapes[1])
        space.remove(arbiter.shapes[1])

    def update(self, run: int, jump: bool) -> None:
        below: list[bool] = []
        self.player.each_arbiter(lambda arbiter: below.append(arbiter.normal.y > 0.7))
        self.player.velocity = (260 * run, -520 if jump and any(below) else self.player.velocity.y)
        for _ in range(SUBSTEPS):
            self.space.step(1 / 60 / SUBSTEPS)
            self.engine.after_step(1 / 60 / SUBSTEPS)

    def draw(self, screen: pygame.Surface) -> None:
        scroll = round(self.player.position.x) - 300
        screen.fill("lightsteelblue")
        screen.blits([(sprite.image, sprite.rect.move(-scroll, 0)) for sprite in self.sprites])
        screen.fill("darkslategray", (0, 590, 800, 10))
        for coin in self.coins:
            pygame.draw.circle(screen, "gold", coin.offset - (scroll, 0), 9)
        screen.fill("crimson", (*(self.player.position - (scroll + 11, 20)), 22, 40))
        self.engine.draw(screen, (scroll, 0), layers=range(10, 11))  # only the dust


def main() -> None:
    game, screen, clock = Game(), pygame.display.set_mode((800, 600)), pygame.time.Clock()
    while not pygame.event.peek(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            if event.type == pygame.KEYDOWN and event.key == pygame.K_SPACE:
                game.engine.destruction.explode(
                    game.player.position + pymunk.Vec2d(90, 50), 70, impulse=500
                )
        keys = pygame.key.get_pressed()
        game.update(keys[pygame.K_RIGHT] - keys[pygame.K_LEFT], keys[pygame.K_UP])
        game.draw(screen)
        pygame.display.flip()
        clock.tick(60)


if __name__ == "__main__":
    main()
