# What the editor's palette has beside prefabs. Each is written out in full where it is placed.
include: props
entities:
  hill:
    prefab: terrain
    shape: {polygon: [[-320, 70], [-230, 0], [-140, -70], [140, -70], [230, 0], [320, 70]]}
    destructible: {chunks: 40}
  tower:
    prefab: wall
    shape:
      polygon: [[-40, 110], [-40, -70], [-50, -80], [-50, -110], [-30, -110], [-30, -95], [-10, -95], [-10, -110],
                [10, -110], [10, -95], [30, -95], [30, -110], [50, -110], [50, -80], [40, -70], [40, 110]]
  bridge:
    shape: {box: [300, 20]}
    destructible: {material: wood, pattern: grid, chunks: 30, anchor: [left, right], stress: true}
  ledge: {shape: {box: [160, 20]}, body: {type: static, material: stone}}
  lift: {shape: {box: [120, 16]}, body: {material: metal}, mover: {path: [[0, -160]]}}
  water: {shape: {box: [300, 120]}, water: {}}
  wind: {shape: {box: [300, 200]}, directional: {acceleration: [400, 0]}, force_zone: {}}
