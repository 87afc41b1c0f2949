# Things to knock down. Each is centred on its position.
prefabs:
  ground:
    shape: {box: [4000, 60]}
    body: {type: static, material: dirt}
  terrain:
    destructible: {material: dirt, anchor: bottom, islands: stay, rubble: {shards: 150}}
  crate:
    tags: crate
    shape: {box: [44, 44]}
    destructible: {material: wood, pattern: splinters, chunks: 9, rubble: {shards: 150}}
  plank:
    shape: {box: [160, 14]}
    destructible: {material: wood, pattern: splinters, chunks: 12, rubble: {shards: 150}}
  block:
    shape: {box: [44, 22]}
    destructible: {material: stone, chunks: 5, rubble: {shards: 150}}
  pane:
    shape: {box: [14, 160]}
    destructible: {material: glass, chunks: 24, rubble: {shards: 90}}
  wall:
    shape: {box: [50, 240]}
    destructible: {material: stone, pattern: bricks, chunks: 70, anchor: bottom, stress: true, rubble: {shards: 150}}
  boulder:
    shape: {circle: 26}
    destructible: {material: stone, chunks: 9, rubble: {shards: 150}}
  ball:
    shape: {circle: 16}
    body: {material: metal}
  keg:
    tags: keg
    shape: {polygon: [[-11, -18], [11, -18], [15, -6], [15, 6], [11, 18], [-11, 18], [-15, 6], [-15, -6]]}
    sprite: {color: "#b8483a"}
    destructible: {material: wood, pattern: splinters, chunks: 6, rubble: {shards: 100}}
    explosive: {radius: 130, impulse: 900}
  chain:
    shape: {box: [5, 18]}
    body: {material: metal}
    repeat: {count: 8, step: [0, 16], join: {}}
