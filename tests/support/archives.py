"""Changes what a checkpoint or a recording holds."""

import json
import zipfile


def edited(source, target, change, member="state.json"):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            if name == member:
                change(data := json.loads(content))
                content = json.dumps(data)
            new.writestr(name, content)
    return target
