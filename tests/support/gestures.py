"""A person's keys and clicks, for anything that takes pygame events and draws frames."""

import pygame


class Hands:
    def __init__(self, take, frame):
        self._take, self.frame = take, frame

    def send(self, kind, **fields):
        return self._take(pygame.event.Event(kind, **fields))

    def wait(self, frames=1):
        for _ in range(frames):
            self.frame()

    def key(self, key, mod=0, unicode="", frames=1):
        self.send(pygame.KEYDOWN, key=key, mod=mod, unicode=unicode)
        self.wait(frames)
        self.send(pygame.KEYUP, key=key, mod=mod)
        self.wait()

    def type(self, text):
        for character in text:
            self.key(ord(character), unicode=character)
        self.key(pygame.K_RETURN)

    def drag(self, start, end, frames=1, button=pygame.BUTTON_LEFT):
        start, end = (tuple(map(round, spot)) for spot in (start, end))
        self.send(pygame.MOUSEMOTION, pos=start, rel=(0, 0), buttons=(0, 0, 0))
        self.send(pygame.MOUSEBUTTONDOWN, pos=start, button=button)
        self.wait()
        rel, held = (end[0] - start[0], end[1] - start[1]), [button == n for n in (1, 2, 3)]
        self.send(pygame.MOUSEMOTION, pos=end, rel=rel, buttons=held)
        self.wait(frames)
        self.send(pygame.MOUSEBUTTONUP, pos=end, button=button)
        self.wait()

    def click(self, spot, button=pygame.BUTTON_LEFT):
        self.drag(spot, spot, button=button)
