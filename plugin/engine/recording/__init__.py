"""Writes down a run: as a recording, a GIF or arrays."""

from .call_encoding import CallCodec as CallCodec
from .call_log import impose_surroundings as impose_surroundings
from .exports import GifWriter as GifWriter, PoseWriter as PoseWriter
from .file_format import Recording as Recording, open_recording as open_recording
from .fingerprints import (
    Difference as Difference,
    Fingerprinter as Fingerprinter,
    RecordedPrints as RecordedPrints,
)
from .frame_stream import Frame as Frame, FrameReader as FrameReader
from .recorder import Recorder as Recorder
