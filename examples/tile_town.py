"""A town of tiles on a hill: hold the left button to dig, and click the right one for a blast.

Whatever loses its last support falls, and so does all that stood on it.
"""

import pygame

from shardkit import Engine

SIZE = 24
LEVEL = """
                          BBBBBB
                          B    B
    RRRRRRR               B    B
   RRRRRRRRR              BWWWWB
    B     B               B    B
    B     B               B    B
    BWWWWWB    WWWWWWWWWWWBWWWWB
    B     B     W     W   B    B
    B     B     W     W   B    B
  GGGGGGGGGGG   W     W  GGGGGGGGGGGGG
  DDDDDDDDDDD   W     W  DDDDDDDDDDDDD
   DDDDDDDDDDGGGGG   GGGGDDDDDDDDDDDD
    DDDDDDDDDDDDDD   DDDDDDDDDDDDDDD
     DDDDDDDDDDDD     DDDDDDDDDDDDD
      DDDDDDDDDD       DDDDDDDDDDD
       DDDDDDDD         DDDDDDDDD
       DDDDDDDD         DDDDDDDDD
       DDDDDDDD         DDDDDDDDD
########################################
"""


def tile(material, color, *patches, **more):
    """Returns a legend's entry, with a picture of 8 by 8 pixels."""
    image = pygame.Surface((8, 8))
    for paint, area in ((color, (0, 0, 8, 8)), *patches):
        image.fill(paint, area)
    breaks = {"material": material, "chunks": 5, "rubble": {"shards": 300}, **more}
    return {"sprite": {"image": image, "pixel_art": True}, "destructible": breaks}


MORTAR = [("#d8c7a8", area) for area in ((0, 3, 8, 1), (0, 7, 8, 1), (2, 0, 1, 3), (6, 4, 1, 3))]
PEBBLES = [("#5f4128", (x, y, 1, 1)) for x, y in ((1, 4), (5, 2), (4, 6))]
LEGEND = {
    "#": {"body": {}, "sprite": {"color": "#4a4f5c"}},
    "D": tile("dirt", "#7a5535", *PEBBLES),
    "G": tile("dirt", "#7a5535", *PEBBLES, ("#5fa845", (0, 0, 8, 2))),
    "B": tile("stone", "#a9503c", *MORTAR, stress=True),
    "W": tile("wood", "#c0904e", ("#93672f", (0, 3, 8, 1)), ("#93672f", (0, 7, 8, 1)), stress=True),
    "R": tile("wood", "#46607f", ("#33485f", (0, 6, 8, 2)), ("#33485f", (3, 0, 1, 6))),
}

screen, clock = pygame.display.set_mode((960, 576)), pygame.time.Clock()
engine = Engine()
engine.add_tiles(LEVEL, SIZE, LEGEND, topleft=(0, 120), collapse=True)
# A water tower is no tile, but its anchor holds to the tiles that it was built on.
for middle, size, material in (((852, 276), (16, 120), "wood"), ((852, 191), (70, 50), "metal")):
    engine.spawn(
        transform={"position": middle},
        shape={"box": size},
        destructible={"material": material, "anchor": "bottom"},
    )

is_open = True
while is_open:
    for event in pygame.event.get():
        is_open &= event.type != pygame.QUIT
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_RIGHT:
            engine.destruction.explode(event.pos, radius=70, damage=3, impulse=500)
    if pygame.mouse.get_pressed()[0]:
        engine.destruction.shatter_tiles({"circle": 14, "at": pygame.mouse.get_pos()})
    engine.update(clock.tick(60) / 1000)
    screen.fill("#a8d4ee")
    engine.draw(screen)
    pygame.display.flip()
