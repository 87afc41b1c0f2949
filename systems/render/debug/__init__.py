"""Pictures for developers: overlays, notices and asset previews."""

from .asset_preview import draw_asset as draw_asset
from .notice import draw_notice as draw_notice
from .overlays import PAINTERS as PAINTERS, Overlay as Overlay
