"""Where a frame looks: the camera, and the view that it gives."""

from .camera import Camera as Camera
from .view import Detail as Detail, View as View
