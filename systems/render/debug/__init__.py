"""Pictures for developers: overlays, notices and asset previews."""

from .asset_preview import draw_asset as draw_asset
from .overlays import (
    OVERLAY_PAINTERS as OVERLAY_PAINTERS,
    Overlay as Overlay,
    draw_notice as draw_notice,
)
