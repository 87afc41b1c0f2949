"""Two players in two processes: run it, and then run it again with `--join`.

A and D drive, and the mouse aims and fires. It needs the `websockets` extra. The network runs in
threads, and the game loop only ever looks into queues, so it never waits.
"""

import argparse
import contextlib
import queue
import sys
import threading
from pathlib import Path

import pygame
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect
from websockets.sync.server import serve

from shardkit import Authority, Engine, Mirror, MirrorError

FOLDER = Path(__file__).parent
JOINED, LEFT = object(), object()


class Link:
    """One connection. What comes goes into the inbox, between a JOINED and a LEFT."""

    def __init__(self, inbox):
        self.inbox, self.outbox = inbox, queue.SimpleQueue()

    def run(self, socket):
        threading.Thread(target=self._send_all, args=[socket], daemon=True).start()
        self.inbox.put((self, JOINED))
        with contextlib.suppress(WebSocketException):
            for message in socket:
                self.inbox.put((self, message))
        self.inbox.put((self, LEFT))
        self.outbox.put(LEFT)

    def _send_all(self, socket):
        with contextlib.suppress(WebSocketException):
            for message in iter(self.outbox.get, LEFT):
                socket.send(message)


def arrivals(inbox):
    return [inbox.get() for _ in range(inbox.qsize())]


def controls(tank):
    """Each port of a tank, and what this player makes of it."""
    keys = pygame.key.get_pressed()
    return {
        f"{tank}/crew/drive.command.throttle": keys[pygame.K_d] - keys[pygame.K_a],
        f"{tank}/crew/gunner.point": pygame.mouse.get_pos(),
        f"{tank}/crew/gun.fire": pygame.mouse.get_pressed()[0],
    }


class Host:
    """The first to join drives blue, and any others watch."""

    def __init__(self, port):
        self.engine = Engine.from_file(FOLDER / "two_tanks.yaml")
        self.authority, self.inbox, self.driver = Authority(self.engine), queue.SimpleQueue(), None
        # With `origins`, a web page in this machine's browser cannot join.
        server = serve(
            lambda socket: Link(self.inbox).run(socket), "127.0.0.1", port, origins=[None]
        )
        threading.Thread(target=server.serve_forever, daemon=True).start()
        print(f"listening on port {server.socket.getsockname()[1]}", flush=True)

    def frame(self, dt):
        for link, message in arrivals(self.inbox):
            try:
                self._take(link, message)
            except MirrorError as error:
                print(error, file=sys.stderr)
        for path, value in controls("red").items():
            self.engine.set(path, value)
        self.engine.update(dt)
        for link, message in self.authority.outgoing():
            if link.outbox.qsize() < 600:  # or it has stalled, and will ask for a full state
                link.outbox.put(message)

    def _take(self, link, message):
        if message is JOINED:
            self.driver = self.driver or link
            self.authority.connect(link, controls("blue") if link is self.driver else ())
        elif message is LEFT:
            self.authority.disconnect(link)
            self.driver = None if link is self.driver else self.driver
        else:
            self.authority.receive(link, message)


class Guest:
    def __init__(self, port):
        self.engine, self.link = Mirror(root=FOLDER), Link(queue.SimpleQueue())
        threading.Thread(target=self._connect, args=[port], daemon=True).start()

    def _connect(self, port):
        try:
            with connect(f"ws://127.0.0.1:{port}", max_size=32 * 2**20, proxy=None) as socket:
                self.link.run(socket)
        except (OSError, WebSocketException):
            self.link.inbox.put((self.link, LEFT))

    def frame(self, dt):
        mirror = self.engine
        for _, message in arrivals(self.link.inbox):
            if message is LEFT:
                raise SystemExit("There is no host. Start one: run this without --join.")
            try:
                if message is not JOINED:
                    mirror.receive(message)
            except MirrorError as error:
                print(error, file=sys.stderr)
        for path, value in controls("blue").items() if mirror.granted else ():
            mirror.send(path, value)
        for message in mirror.outgoing():
            self.link.outbox.put(message)
        mirror.update(dt)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--join", action="store_true", help="join a host that is running")
    parser.add_argument("--port", type=int, default=8765)
    arguments = parser.parse_args()
    pygame.init()
    pygame.display.set_caption("blue" if arguments.join else "red")
    screen, clock = pygame.display.set_mode((1200, 680)), pygame.time.Clock()
    side = (Guest if arguments.join else Host)(arguments.port)
    while not any(event.type == pygame.QUIT for event in pygame.event.get()):
        side.frame(clock.tick(60) / 1000)
        screen.fill("lightsteelblue")
        side.engine.draw(screen)
        pygame.display.flip()


if __name__ == "__main__":
    main()
