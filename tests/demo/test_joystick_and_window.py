import pygame

from shardkit.demo.menu import Menu


def push(hands, button, frames=1):
    hands.send(pygame.JOYBUTTONDOWN, instance_id=0, button=button)
    hands.wait(frames)
    hands.send(pygame.JOYBUTTONUP, instance_id=0, button=button)
    hands.wait()


def test_a_joystick_alone_opens_a_level_drives_aims_and_fires(game, hands):
    for value in ((0, -1), (0, 0)) * 2:
        hands.send(pygame.JOYHATMOTION, instance_id=0, hat=0, value=value)
    push(hands, 0)
    assert game.screen.level == "tower"
    push(hands, 0)
    engine = game.screen.engine
    start = engine.get("tank/transform.position.x")
    push(hands, 5, frames=30)
    assert engine.get("tank/transform.position.x") > start + 15
    hands.send(pygame.JOYAXISMOTION, instance_id=0, axis=1, value=-1.0)
    hands.wait(15)
    assert engine.get("tank/crew/mouse.position.y") < 200
    push(hands, 0)
    assert engine.get("tank/cannon/weapon.shots") == 1
    push(hands, 6)
    assert isinstance(game.screen, Menu)


def test_a_joystick_that_is_pulled_out_lets_go(game, hands):
    hands.key(pygame.K_3)
    hands.key(pygame.K_RETURN)
    hands.send(pygame.JOYBUTTONDOWN, instance_id=0, button=5)
    hands.wait(2)
    assert game.screen.engine.get("tank/driving/arrows.throttle") == 1
    hands.send(pygame.JOYDEVICEREMOVED, instance_id=0)
    hands.wait(2)
    assert game.screen.engine.get("tank/driving/arrows.throttle") == 0


def test_f11_fills_the_screen_and_comes_back(game, hands):
    pygame.display.set_mode((900, 500), pygame.RESIZABLE)
    hands.key(pygame.K_F11)
    assert pygame.display.get_surface().get_size() == pygame.display.get_desktop_sizes()[0]
    hands.key(pygame.K_F11)
    assert pygame.display.get_surface().get_size() == (900, 500)
