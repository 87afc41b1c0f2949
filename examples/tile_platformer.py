"""A platformer of Rects on a grid of tiles: the arrows run and jump.

The marked lines let the hero smash bricks with his head, and burst the slimes that he lands on.
"""

import pygame

from shardkit import Engine, TileBrokenEvent  # added

SIZE = 32
LEVEL = [
    "#                                              #",
    "#                                              #",
    "#                          BBBBBB              #",
    "#                                              #",
    "#           BBBB                      BBBB     #",
    "#                        BBBBBBBBBB            #",
    "#                                              #",
    "#   BBBBBBB      BBBB                     BBBBB#",
    "#                                   ##         #",
    "#              s        #     s    ###   s     #",
    "################################################",
    "################################################",
]


def picture(color, *patches):
    image = pygame.Surface((8, 8), pygame.SRCALPHA)
    for paint, area in ((color, (0, 0, 8, 8)), *patches):
        image.fill(paint, area)
    return pygame.transform.scale(image, (SIZE, SIZE))


MORTAR = [("wheat", area) for area in ((0, 3, 8, 1), (0, 7, 8, 1), (2, 0, 1, 3), (6, 4, 1, 3))]
IMAGES = {"#": picture("gray40", ("gray55", (0, 0, 7, 1))), "B": picture("firebrick", *MORTAR)}
EYES = [("black", (x, 4, 1, 2)) for x in (2, 5)]
SLIME = picture((0, 0, 0, 0), ("limegreen", (1, 2, 6, 6)), ("limegreen", (0, 4, 8, 4)), *EYES)

screen, clock = pygame.display.set_mode((800, 384)), pygame.time.Clock()
cells = {(x, y): value for y, row in enumerate(LEVEL) for x, value in enumerate(row)}
tiles = {cell: value for cell, value in cells.items() if value in IMAGES}
slimes = [pygame.Rect(x * SIZE, y * SIZE, SIZE, SIZE) for (x, y), v in cells.items() if v == "s"]
hero, fall, is_standing = pygame.Rect(150, 280, 22, 30), 0.0, False
engine, shards = Engine(), {"material": "stone", "chunks": 6, "rubble": {"lifetime": 6}}  # added
legend = {"#": {}, "B": {"sprite": {"image": IMAGES["B"]}, "destructible": shards}}  # added
engine.add_tiles(LEVEL, SIZE, legend, visible=False)  # added
engine.on(TileBrokenEvent, lambda tile: tiles.pop((tile.column, tile.row)))  # added
engine.follow(hero)  # added


def touching(rect):
    near = ((rect.x // SIZE + x, rect.y // SIZE + y) for x in (0, 1) for y in (0, 1))
    boxes = (pygame.Rect(x * SIZE, y * SIZE, SIZE, SIZE) for x, y in near if (x, y) in tiles)
    return [box for box in boxes if box.colliderect(rect)]


while not pygame.event.get(pygame.QUIT):
    keys = pygame.key.get_pressed()
    run = 4 * (keys[pygame.K_RIGHT] - keys[pygame.K_LEFT])
    hero.x += run
    for box in touching(hero):
        hero.x = box.left - hero.width if run > 0 else box.right
    fall = -12 if is_standing and keys[pygame.K_UP] else min(fall + 0.6, 14)
    hero.y += round(fall)
    boxes = touching(hero)
    for box in boxes:
        if fall > 0:
            hero.bottom = box.top
        else:
            hero.top = box.bottom
            engine.destruction.shatter_tiles(box)  # added
    is_standing, fall = bool(boxes) and fall > 0, 0 if boxes else fall
    for slime in [slime for slime in slimes if fall > 2 and slime.colliderect(hero)]:
        slimes.remove(slime)
        fall = -8
        engine.burst(SLIME, slime)  # added
    scroll = max(0, min(hero.centerx - 400, len(LEVEL[0]) * SIZE - 800))
    screen.fill("lightskyblue")
    screen.blits((IMAGES[value], (x * SIZE - scroll, y * SIZE)) for (x, y), value in tiles.items())
    screen.blits((SLIME, slime.move(-scroll, 0)) for slime in slimes)
    screen.fill("navy", hero.move(-scroll, 0))
    engine.update(1 / 60)  # added
    engine.draw(screen, (scroll, 0))  # added
    pygame.display.flip()
    clock.tick(60)
