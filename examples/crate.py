"""A game's own crate, made breakable by the two lines in the middle."""

import pygame
import pymunk

from shardkit import Engine

screen, clock = pygame.display.set_mode((800, 600)), pygame.time.Clock()
space, crate, picture = pymunk.Space(), pymunk.Body(5, 5000), pygame.Surface((80, 80))
space.gravity, crate.position, crate.angle = (0, 900), (400, 0), 0.5
space.add(crate, pymunk.Poly.create_box(crate, (80, 80)))
space.add(pymunk.Segment(space.static_body, (0, 620), (800, 620), 40))
picture.fill("peru")

engine = Engine(space=space)
engine.adopt(crate, picture, material="wood")

while not pygame.event.get(pygame.QUIT):
    engine.update(clock.tick(60) / 1000)
    screen.fill("lightsteelblue")
    engine.draw(screen)
    pygame.display.flip()
