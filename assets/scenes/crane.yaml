# A wrecking crane.
include: kit.yaml
entities:
  rules:
    prefab: judge
    subsystems:
      game:
        referee:
          title: The Crane
          goal: Only the wrecking ball harms the silo. Shoot out its latch. W and S work the jib.
          patience: 30
  tank:
    prefab: tank
    transform: {position: [130, 596]}
    subsystems: {cannon: {gun: {ammo: 6}}, mortar: {gun: {ammo: 2}}, beam: {gun: {ammo: 1}}}
  ground: {prefab: land, shape: {polygon: [[-900, 620], [2400, 620], [2400, 1400], [-900, 1400]]}}
  grass: {prefab: turf, shape: {polygon: [[-900, 620], [2400, 620], [2400, 626], [-900, 626]]}}
  mast:
    transform: {position: [400, 620]}
    shape:
      polygon: [[-40, 0], [-14, -24], [-14, -490], [14, -490], [14, -24], [40, 0]]
      holes:
        - [[-9, -6], [9, -22], [-9, -38]]
        - [[-9, -46], [9, -62], [-9, -78]]
        - [[-9, -86], [9, -102], [-9, -118]]
        - [[-9, -126], [9, -142], [-9, -158]]
        - [[-9, -166], [9, -182], [-9, -198]]
        - [[-9, -206], [9, -222], [-9, -238]]
        - [[-9, -246], [9, -262], [-9, -278]]
        - [[-9, -286], [9, -302], [-9, -318]]
        - [[-9, -326], [9, -342], [-9, -358]]
        - [[-9, -366], [9, -382], [-9, -398]]
        - [[-9, -406], [9, -422], [-9, -438]]
        - [[-9, -446], [9, -462], [-9, -478]]
    sprite: {color: "#d99a3a", layer: -2}
  jib:
    transform: {position: [400, 130]}
    shape: {polygon: [[-110, -8], [-20, -20], [20, -20], [468, -5], [468, 6], [20, 10], [-110, 10]]}
    body: {material: metal, mass: 400}
    sprite: {color: "#f2b84b"}
    joint: {at: [400, 130], limits: [-22, 6]}
    children:
      counterweight: {shape: {box: [56, 44]}, transform: {position: [-88, 22]}, sprite: {color: "#5d6480", layer: 1}}
      pin: {shape: {circle: 8}, sprite: {color: "#2c3046", layer: 1}}
    subsystems:
      cab:
        keys: {type: keyboard, axes: {luff: [w, s]}}
        arrows: {type: keyboard, axes: {luff: [up, down]}}
        motor: {type: joint_motor, speed: 16, torque: 1e10, throttle: {from: [keys.luff, arrows.luff]}}
  ball:
    tags: wrecker
    transform: {position: [498, 310]}
    shape: {circle: 34}
    body: {material: metal, mass: 260}
    sprite: {color: "#2c3046"}
  cable: {joint: {type: slide, a: jib, at: [860, 130], b: ball}, sprite: {color: "#1f2233", layer: -1}}
  latch:
    transform: {position: [438, 310]}
    shape: {box: [68, 14]}
    body: {mass: 40}
    sprite: {color: "#c8473f", layer: 1}
    destructible: {material: wood, pattern: grid, chunks: 4}
    joint: {at: [408, 310]}
  shackle: {joint: {a: latch, b: ball, at: [468, 310]}}
  silo:
    prefab: building
    tags: target
    transform: {position: [950, 620]}
    shape:
      polygon: [[-52, 0], [-52, -330], [-64, -342], [-64, -364], [64, -364], [64, -342], [52, -330], [52, 0]]
      holes: [[[-28, -14], [-28, -300], [28, -300], [28, -14]]]
    destructible: {material: concrete, pattern: bricks, chunks: 24, anchor: bottom, stress: true,
                   damaged_by: wrecker, strength: 0.45, rubble: {stress: true, shards: 150}}
  guard: {prefab: turret, transform: {position: [930, 244]}}
  stores: {prefab: crate, transform: {position: [1100, 602]}, repeat: {count: [3, 3], step: [38, -36], taper: 1}}
  powder: {prefab: keg, transform: {position: [1230, 604]}}
  tip: {prefab: tip, transform: {position: [300, 310]}, text: {words: Shoot the red latch.}}
