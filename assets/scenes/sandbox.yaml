# One of everything, to try the tools on.
include: kit.yaml
settings: {max_pieces: 600}
entities:
  ground:
    prefab: land
    shape: {polygon: [[-900, 620], [-40, 620], [-10, 700], [1290, 700], [1320, 620], [2400, 620], [2400, 1400], [-900, 1400]]}
  earth: {prefab: earth, shape: {polygon: [[-40, 620], [1320, 620], [1290, 700], [-10, 700]]}}
  banks: {prefab: land, transform: {position: [-70, 570]}, shape: {box: [60, 100]}, repeat: {count: 2, step: [1420, 0]}}
  mound:
    transform: {position: [130, 620]}
    shape: {polygon: [[-170, 0], [-150, -90], [-80, -170], [0, -190], [70, -150], [120, -70], [150, 0]]}
    destructible: {material: dirt, chunks: 30, anchor: bottom, islands: crumble, back_wall: 0.5}
  crates: {prefab: crate, transform: {position: [340, 602]}, repeat: {count: [3, 3], step: [38, -36], taper: 1}}
  pane:
    transform: {position: [512, 510]}
    shape: {box: [110, 220]}
    destructible: {material: glass, pattern: impact, chunks: 50, anchor: bottom, rubble: {shards: 300}}
  aqueduct:
    prefab: building
    transform: {position: [750, 620]}
    shape:
      polygon: [[-160, 0], [-160, -200], [160, -200], [160, 0], [124, 0], [124, -110], [104, -146], [71, -160],
                [38, -146], [18, -110], [18, 0], [-18, 0], [-18, -110], [-38, -146], [-71, -160],
                [-104, -146], [-124, -110], [-124, 0]]
    destructible: {material: stone, pattern: bricks, chunks: 130, anchor: bottom, stress: true,
                   rubble: {stress: true, shards: 150}}
  powder: {prefab: keg, transform: {position: [820, 604]}}
  ice:
    transform: {position: [700, 392]}
    shape: {box: [56, 56]}
    destructible: {material: ice, chunks: 14, rubble: {shards: 150}}
  tower:
    prefab: building
    transform: {position: [1120, 620]}
    shape:
      polygon: [[-50, 0], [-50, -300], [-70, -320], [-70, -370], [-42, -370], [-42, -350],
                [-14, -350], [-14, -370], [14, -370], [14, -350], [42, -350], [42, -370],
                [70, -370], [70, -320], [50, -300], [50, 0]]
      holes: [[[-12, -230], [-12, -270], [0, -282], [12, -270], [12, -230]]]
    destructible: {material: stone, pattern: bricks, chunks: 150, anchor: bottom, stress: true,
                   rubble: {stress: true, shards: 150}}
  lantern: {transform: {position: [1054, 380]}, shape: {circle: 11}, body: {mass: 2}, sprite: {color: "#f2b84b"}}
  rope: {joint: {type: slide, a: tower, at: [1054, 296], b: lantern}}
