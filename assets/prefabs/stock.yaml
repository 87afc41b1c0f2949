# Every stock prefab.
include: [props, weapons, vehicles, figures]
