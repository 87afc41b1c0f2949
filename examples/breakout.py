"""Breakout, played with the mouse. The marked lines make its bricks fly to pieces."""

import pygame

from shardkit import Engine  # added

screen, clock = pygame.display.set_mode((640, 480)), pygame.time.Clock()
paddle, ball, vx, vy = pygame.Rect(0, 450, 110, 12), pygame.Rect(80, 400, 12, 12), 4, -5
bricks = pygame.sprite.Group()
for n in range(50):
    brick = pygame.sprite.Sprite(bricks)
    brick.rect = pygame.Rect(n % 10 * 64 + 2, n // 10 * 28 + 50, 60, 24)
    brick.image = pygame.Surface(brick.rect.size)
    brick.image.fill(("tomato", "orange", "gold", "seagreen", "dodgerblue")[n // 10])
engine = Engine()  # added

while not pygame.event.get(pygame.QUIT):
    paddle.centerx = pygame.mouse.get_pos()[0]
    ball.topleft = (ball.x + vx, ball.y + vy if ball.y < 480 else 250)
    vx = vx if 0 < ball.centerx < 640 else -vx
    vy = -5 if ball.colliderect(paddle) else 5 if ball.top < 0 else vy
    for brick in [brick for brick in bricks if ball.colliderect(brick)][:1]:
        vy = -vy
        brick.kill()
        engine.burst(brick)  # added
    screen.fill("midnightblue")
    bricks.draw(screen)
    screen.fill("white", paddle)
    screen.fill("white", ball)
    engine.update(1 / 60)  # added
    engine.draw(screen)  # added
    pygame.display.flip()
    clock.tick(60)
