"""A y-up slingshot. Drag back from the sling and let go. Each beam scores once."""

import pygame
import pymunk

import shardkit as sk

SLING = sk.Vec2(130, 160)


class Game:
    def __init__(self) -> None:
        self.space, self.score, self.ready = pymunk.Space(), 0, True
        self.space.gravity = (0, -900)
        ground = pymunk.Segment(self.space.static_body, (-500, 0), (3000, 0), 40)
        ground.friction = 0.9
        self.space.add(ground)
        self.engine, self.birds = sk.Engine(space=self.space), []
        for storey, material in enumerate(("wood", "wood", "glass")):
            floor = 40 + storey * 116
            for x in (660, 780):
                self.add_beam((x, floor + 50), (16, 100), material)
            self.add_beam((720, floor + 108), (170, 16), material)
        self.engine.on(sk.DestroyedEvent, self.add_points, tag="beam")
        self.engine.on(sk.SettledEvent, self.reload)

    def add_beam(self, position: tuple[int, int], size: tuple[int, int], material: str) -> None:
        beam = pymunk.Body(3, pymunk.moment_for_box(3, size))
        beam.position = position
        shape = pymunk.Poly.create_box(beam, size)
        shape.friction, shape.collision_type = 0.7, 2
        self.space.add(beam, shape)
        # Stock wood is made for cannon balls, and a bird is lighter.
        threshold, strength = (120_000, 0.3) if material == "wood" else (None, 1.0)
        self.engine.adopt(
            beam,
            tags="beam",
            material=material,
            chunks=8,
            destroyed_at=0.7,
            threshold=threshold,
            strength=strength,
        )

    def add_points(self, _: sk.DestroyedEvent) -> None:
        self.score += 500

    def reload(self, _: sk.SettledEvent) -> None:
        self.ready = True

    def launch(self, pulled_to: sk.Vec2) -> None:
        bird = pymunk.Body(6, float("inf"))
        bird.position, bird.velocity = SLING, (SLING - pulled_to) * 10
        shape = pymunk.Circle(bird, 14)
        shape.friction = 1
        self.space.add(bird, shape)
        self.birds.append(bird)
        self.ready = False


def main() -> None:
    game, screen, clock = Game(), pygame.display.set_mode((1000, 600)), pygame.time.Clock()
    camera = sk.Camera(y_up=True, size=screen.get_size())
    while not pygame.event.peek(pygame.QUIT):
        for event in pygame.event.get(exclude=pygame.QUIT):
            if event.type == pygame.MOUSEBUTTONUP and game.ready:
                game.launch(camera.to_world(event.pos))
        game.engine.update(clock.tick(60) / 1000)
        screen.fill("lightsteelblue")
        screen.fill("darkolivegreen", (0, 560, 1000, 40))
        game.engine.draw(screen, camera)
        for position in [bird.position for bird in game.birds] + [SLING] * game.ready:
            pygame.draw.circle(screen, "crimson", camera.to_screen(position), 14)
        if game.ready and pygame.mouse.get_pressed()[0]:
            pygame.draw.line(
                screen, "saddlebrown", camera.to_screen(SLING), pygame.mouse.get_pos(), 4
            )
        pygame.display.set_caption(f"Score: {game.score}")
        pygame.display.flip()


if __name__ == "__main__":
    main()
