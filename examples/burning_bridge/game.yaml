# shardkit play examples/burning_bridge/game.yaml
include: [props]
settings: {bounds: [-200, -2000, 1480, 900]}

prefabs:
  torch:
    shape: {circle: 5}
    body: {mass: 0.2}
    sprite: {color: "#ffc040"}
    explosive: {radius: 14, damage: 0, impulse: 0, ignite: 16}
    lifetime: 6

entities:
  sky:
    transform: {position: [640, 360]}
    background: {color: "#2b3550"}
    camera: {size: [1280, 720]}
    text: {words: Click to throw a torch., anchor: top, offset: [0, 20]}
  valley:
    prefab: terrain
    destructible: {chunks: 500}
    shape:
      polygon: [[-200, 380], [300, 380], [330, 520], [420, 660], [860, 660], [950, 520], [980, 380], [1480, 380],
                [1480, 760], [-200, 760]]
  river:
    transform: {position: [640, 610]}
    shape: {box: [700, 140]}
    water: {}
    directional: {acceleration: [60, 0]}
    force_zone: {}
  bridge:
    transform: {position: [640, 366]}
    shape: {box: [760, 28]}
    destructible:
      material: wood
      chunks: 90
      anchor: [{box: [40, 28], at: [-360, 0]}, {box: [40, 28], at: [360, 0]}]
      stress: true
      strength: 1.6
      rubble: {shards: 100}
  load: {prefab: boulder, transform: {position: [640, 326]}}
  crates: {prefab: crate, transform: {position: [760, 330]}, repeat: {count: 3, step: [0, -44]}}
  powder: {prefab: keg, transform: {position: [900, 334]}}
  thrower:
    transform: {position: [120, 360]}
    shape: {capsule: [20, 40]}
    sprite: {color: "#e8d8b0"}
    subsystems:
      arm:
        mouse: {type: mouse}
        eye: {type: gunner, point: {from: mouse.position}}
        gun: {type: gun, projectile: torch, speed: 950, reload: 0.4, ammo: 999, aim: {from: eye.aim},
              fire: {from: mouse.left}}
