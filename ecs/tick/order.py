"""Names for the places at which the stock plugins' hooks, listeners and systems run."""

import enum


class Order(enum.IntEnum):
    """A value for `order=`. Lower values run first, and a game's own code runs at 0 by default.

    Component hooks of all plugins share one list, since one entity's components are built from
    each other. They are removed in the opposite order.
    """

    FIRST = -(10**9)
    """Nothing runs earlier. A mirror, a replay and a recorder set up the tick here."""
    RULE_BOOKS = -1000
    """Rules close their books on a tick or a world before any listener can set one off."""

    TRANSFORM = -200
    """Every other component needs its entity to have a pose."""
    ART_REMOVAL = -199
    """An entity's art goes last but for its pose, since any other removal may touch it."""

    PHYSICS_CATCHES_UP = -101
    """After a restore or a reload, the bodies are put right before anything that uses them."""
    DESTRUCTION_CATCHES_UP = -100
    """The destructibles follow, and then a mirror shows their damage."""
    DRAWING_CATCHES_UP = -99
    """The renderer looks at the world only once both are right."""

    ANIMATION = -80
    """An animation picks the sprite's first frame before anything is traced from the sprite."""
    MOVER = -70
    """A mover makes its body kinematic before the body is checked."""
    CHUNK_COUNT = -60
    """Too many chunks are refused before any image is read or any chunk is made."""
    SPRITE = -50
    """Images are loaded before a shape is traced from one."""
    BREAKABLE_SHAPE = -41
    """A destructible refuses a new shape before the physics takes it."""
    SHAPE = -40
    """A shape gives the outline that a collider and a destructible are made from."""
    COLLIDER = -35
    """A collider that is given takes the place of the one that the shape would make."""
    TRACED_COLLIDER = -34
    """A collider that was traced follows its sprite."""
    PIECE_CHECK = -31
    """A piece that a game gives is refused before the destructible adds the real one."""
    DESTRUCTIBLE = -30
    """A destructible decides its body's collider, mass and type before the body is built."""
    PIECE = -29
    """A piece joins the family that its destructible has just made."""
    BODY = -20
    """The pymunk body is built from all of the above."""
    PIECE_BODY = -19
    """The physics and the stress solver are told which of the new bodies can break."""
    JOINT = -10
    """A joint needs both of its bodies."""
    JOINT_ON_CHUNK = -9
    """A joint that has been placed is tied to the chunks under its ends."""
    SETTLING = -8
    """A new destructible falls into its first pieces, which carry those joints with them."""
    JOINT_LOAD = -7
    """A structure's strength is fitted again to what a joint hangs on it."""
    TILE_GRID = -6
    """A grid of tiles spawns bodies of its own, so all that a body needs comes before it."""
    TILE = -5
    """A tile reports that it has gone while its grid is still there."""

    FOOTING = -4
    """What is new finds what it stands on once all the matter that came with it is there."""

    RULE_TRIGGERS = -150
    """Rules hear of a touch before a projectile or an explosive has gone, and its tags with it."""
    JUST_BEFORE = -1
    """It runs just ahead of the phase's main system, or of a game's own listeners."""
    JUST_AFTER = 1
    """It runs just behind those."""
    ART_NEIGHBOURS = 99
    """The renderer hears first that a piece goes, while it can still find the piece's art."""
    LAST = 10**9
    """Nothing runs later. A keyframe is taken here."""
