"""The names and codes of keys, by what is printed on them and by their place on the keyboard."""

import string

import pygame

_FIRST_PLACE = 1 << 29
"""A place's code is its scancode and this, which no code of pygame's is near."""
_CONSTANTS = {name.lower(): value for name, value in vars(pygame.constants).items()}

CODES: dict[str, int] = {
    **{name[2:]: code for name, code in _CONSTANTS.items() if name.startswith("k_")},
    "enter": pygame.K_RETURN,
    "esc": pygame.K_ESCAPE,
    **{
        name.replace("kscan", "place"): _FIRST_PLACE + scancode
        for name, scancode in _CONSTANTS.items()
        if name.startswith("kscan_") and scancode
    },
}
"""This has the code for each name that a scene may give a key."""

_US_KEYS = {
    CODES[f"place_{name}"] - _FIRST_PLACE: CODES[name]
    for name in (*string.ascii_lowercase, *string.digits)
}
"""A US keyboard has these letters and digits, by scancode."""
_SIGNS_FOR_LETTERS = {(pygame.KSCAN_Q, ";"), (pygame.KSCAN_Q, "/"), (pygame.KSCAN_W, "'")}
"""Greek and Hebrew keyboards have these signs where the Latin letter is printed too."""


def key_of(event: pygame.event.Event) -> int:
    """Returns a key event's key, or the Latin letter or the digit that is printed on it as well.

    So `a` works under a Russian layout, and `1` under a French one.
    """
    key: int = event.key
    scancode = getattr(event, "scancode", 0)
    us_key = _US_KEYS.get(scancode)
    if us_key is None or key >= 1 << 30:  # such a key types nothing, like an arrow
        return key
    is_foreign = not 0 < key < 128 or (scancode, chr(key)) in _SIGNS_FOR_LETTERS
    lacks_its_digit = chr(us_key).isdigit() and not (is_foreign or chr(key).isdigit())
    return us_key if is_foreign or lacks_its_digit else key


def codes_of(event: pygame.event.Event) -> list[int]:
    """Returns every code by which a binding may name the key of an event."""
    scancode = getattr(event, "scancode", 0)
    places = [_FIRST_PLACE + scancode] if scancode else []
    is_only_a_letter = 0 < event.key < 128 and (scancode, chr(event.key)) in _SIGNS_FOR_LETTERS
    keys = [key_of(event)] if is_only_a_letter else [event.key, key_of(event)]
    return list(dict.fromkeys([*keys, *places]))
