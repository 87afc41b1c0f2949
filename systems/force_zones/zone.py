"""The `force_zone` component."""

from dataclasses import dataclass

from ...psr import fixed_fields, param


@fixed_fields
@dataclass
class ForceZone:
    """Has its entity's forces, such as `directional` or `attractor`, act on bodies and shards.

    They act within the entity's shape. With no shape, or with a solid body, they act everywhere.
    """

    tag: str | None = param(None, "Only entities with this tag, and their pieces, are moved.")
    gravity: bool = param(False, "The forces count as gravity, and so say which way is down.")
    enabled: bool = param(True, "While it is false, the zone does nothing.")
