# shardkit play examples/dam/game.yaml
include: [props, weapons]
settings: {bounds: [-100, -2000, 1380, 900]}

entities:
  sky:
    transform: {position: [640, 360]}
    background: {color: "#a8cfe6"}
    camera: {size: [1280, 720]}
    text: {words: Click to throw a bomb at the dam., anchor: top, offset: [0, 20]}
  land:
    prefab: terrain
    destructible: {chunks: 500}
    shape:
      polygon: [[-100, 180], [20, 200], [70, 440], [180, 480], [560, 480], [640, 560], [760, 620], [1080, 620],
                [1160, 540], [1220, 400], [1380, 400], [1380, 760], [-100, 760]]
      holes: [[[800, 660], [1000, 660], [1000, 700], [800, 700]]]
  dam:
    shape: {polygon: [[420, 250], [460, 250], [540, 480], [420, 480]]}
    destructible: {material: concrete, chunks: 60, anchor: bottom, stress: true, rubble: {shards: 150}}
  lake:
    transform: {position: [220, 380]}
    shape: {box: [400, 200]}
    water: {flows: true}
  raft: {prefab: plank, transform: {position: [250, 270]}}
  cargo: {prefab: crate, transform: {position: [250, 240]}, shape: {box: [24, 24]}}
  hut: {prefab: crate, transform: {position: [850, 598]}, repeat: {count: 3, step: [0, -44]}}
  tower: {prefab: block, transform: {position: [980, 609]}, repeat: {count: 6, step: [0, -22]}}
  cannon:
    transform: {position: [1250, 380]}
    shape: {circle: 20}
    sprite: {color: "#404850"}
    subsystems:
      arm:
        mouse: {type: mouse}
        eye: {type: gunner, point: {from: mouse.position}}
        gun: {type: gun, projectile: bomb, speed: 1100, reload: 0.6, ammo: 999, aim: {from: eye.aim},
              fire: {from: mouse.left}}
