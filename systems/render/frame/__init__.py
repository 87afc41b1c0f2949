"""Says where a frame looks: it has the camera, and the view that it gives."""

from .camera import Camera as Camera
from .scene_view import (
    SceneView as SceneView,
    newest_camera as newest_camera,
    with_parallax as with_parallax,
)
from .view import Detail as Detail, View as View
