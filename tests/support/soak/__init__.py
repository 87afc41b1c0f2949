"""Seeded sequences of public calls, good and bad, against two laws.

1. A call that is refused changes nothing. One that was accepted never makes a later `step`, `draw`
   or `save` raise.
2. Whatever `save` writes, `restore` opens. Whatever an authority sends, its mirror takes. A
   loaded game, a mirror and a replay draw what the game drew.

`calls.py` has the calls, and `game.py` makes them and checks the laws. For a long run:
`PYTHONPATH=tests/support python -m soak FIRST_SEED LAST_SEED`.
"""
