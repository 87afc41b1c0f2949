"""A shooter seen from above: W, A, S and D move, and the mouse fires.

The marked lines make its robots burst into scrap, which slides to rest and can be kicked about.
"""

import random

import pygame

from shardkit import Engine  # added

ROBOT = [
    "..a..a..",
    ".aaaaaa.",
    "aawaawaa",
    "aaaaaaaa",
    "abbbbbba",
    ".aaaaaa.",
    ".b....b.",
    "bb....bb",
]
ARENA = pygame.Rect(0, 0, 900, 600)
WALLS = [pygame.Rect(x, y, 120, 40) for x in (170, 610) for y in (140, 420)]
WALLS += [pygame.Rect(0, y, 900, 16) for y in (0, 584)] + [
    pygame.Rect(x, 0, 16, 600) for x in (0, 884)
]


class Robot(pygame.sprite.Sprite):
    def __init__(self, center, color, *groups):
        super().__init__(*groups)
        self.image = pygame.Surface((40, 40), pygame.SRCALPHA)
        for y, row in enumerate(ROBOT):
            for x, key in enumerate(row):
                paint = {"a": color, "b": "gray55", "w": "white"}.get(key, (0, 0, 0, 0))
                self.image.fill(paint, (x * 5, y * 5, 5, 5))
        self.rect = self.image.get_rect(center=center)

    def walk(self, way, speed):
        for axis in (0, 1) if way else ():
            moved = self.rect.copy()
            moved[axis] += round(way.normalize()[axis] * speed)
            self.rect = self.rect if moved.collidelist(WALLS) >= 0 else moved


screen, clock = pygame.display.set_mode(ARENA.size), pygame.time.Clock()
everyone, enemies, bullets, frame = pygame.sprite.Group(), pygame.sprite.Group(), [], 0
player = Robot(ARENA.center, "deepskyblue", everyone)
engine = Engine(settings={"gravity": (0, 0), "damping": 0.03})  # added
engine.add_walls(WALLS)  # added
engine.follow(player)  # added

while not pygame.event.get(pygame.QUIT):
    frame, keys = frame + 1, pygame.key.get_pressed()
    way = pygame.Vector2(keys[pygame.K_d] - keys[pygame.K_a], keys[pygame.K_s] - keys[pygame.K_w])
    player.walk(way, 4)
    here = pygame.Vector2(player.rect.center)
    if frame % 50 == 1 and len(enemies) < 12:
        Robot((random.choice((50, 850)), random.randrange(50, 550)), "tomato", everyone, enemies)
    for enemy in enemies:
        enemy.walk(here - enemy.rect.center, 2)
    if pygame.mouse.get_pressed()[0] and frame % 8 == 0 and (aim := pygame.mouse.get_pos() - here):
        bullets.append((here, aim.normalize() * 14))
    bullets = [(place + pace, pace) for place, pace in bullets]
    for bullet in list(bullets):
        spot = pygame.Rect(bullet[0], (4, 4))
        struck = [enemy for enemy in enemies if spot.colliderect(enemy)]
        for enemy in struck:
            enemy.kill()
            engine.burst(enemy, speed=350, material="metal", rubble={"lifetime": 12})  # added
        if struck or spot.collidelist(WALLS) >= 0:
            bullets.remove(bullet)
    screen.fill("gray15")
    for wall in WALLS:
        screen.fill("slategray", wall)
    engine.update(1 / 60)  # added
    engine.draw(screen)  # added
    everyone.draw(screen)
    for place, _ in bullets:
        pygame.draw.circle(screen, "gold", place, 3)
    pygame.display.flip()
    clock.tick(60)
