"""Changes what a checkpoint or a recording holds."""

import json
import zipfile

from shardkit.engine.recording.array_pool import inflate
from shardkit.engine.recording.file_format import FIRST_LINE, encode_instalment, open_recording
from shardkit.engine.updates import unpack_body


def edited(source, target, change, member="state.json"):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == member:
                change(data := json.loads(content))
                content = json.dumps(data)
            new.writestr(name, content)
    return target


def edited_recording(source, target, change):
    """Calls `change` with the list of a recording's instalments, and writes them with new sums."""
    instalments = [
        instalment | {"log": unpack_body(inflate(instalment["log"]), 2**30)}
        for instalment in open_recording(source)._instalments
    ]
    change(instalments)
    target.write_bytes(FIRST_LINE + b"".join(map(encode_instalment, instalments)))
    return target
