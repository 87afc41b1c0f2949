# A hinged drawbridge on chains.
include: kit.yaml
entities:
  rules:
    prefab: judge
    subsystems:
      game:
        referee:
          title: The Drawbridge
          goal: Cut the chains, break the gate, and drive to the flag.
          sweep_wins: false
          patience: 20
          win: {from: /flag/goal/zone.occupied}
  tank: {prefab: tank, transform: {position: [170, 596]}, subsystems: {beam: {gun: {range: 660}}}}
  near_bank:
    prefab: land
    shape: {polygon: [[-900, 620], [540, 620], [540, 632], [566, 632], [580, 1400], [-900, 1400]]}
  far_bank:
    prefab: land
    shape: {polygon: [[744, 620], [1040, 620], [1070, 700], [1260, 700], [1290, 620], [2400, 620], [2400, 1400], [730, 1400]]}
  earth: {prefab: earth, shape: {polygon: [[1040, 620], [1290, 620], [1260, 700], [1070, 700]]}}
  near_grass: {prefab: turf, shape: {polygon: [[-900, 620], [540, 620], [540, 626], [-900, 626]]}}
  far_grass: {prefab: turf, shape: {polygon: [[744, 620], [1040, 620], [1040, 626], [744, 626]]}}
  moat:
    transform: {position: [655, 730]}
    shape: {box: [190, 150]}
    water: {color: "#3f7f96c8"}
  drawbridge:
    transform: {position: [735, 626], angle: 58}
    shape: {polygon: [[-190, -6], [4, -6], [4, 6], [-190, 6]]}
    body: {material: wood, mass: 14, group: 7}
    joint: {at: [735, 626], limits: [-64, 1]}
  arch: {prefab: scenery, transform: {position: [825, 570]}, shape: {box: [130, 100]}}
  gatehouse:
    prefab: building
    transform: {position: [825, 520]}
    shape:
      polygon: [[-65, 0], [-65, -170], [-75, -182], [-75, -226], [-53, -226], [-53, -208], [53, -208],
                [53, -226], [75, -226], [75, -182], [65, -170], [65, 0]]
      holes: [[[-10, -90], [-10, -122], [0, -134], [10, -122], [10, -90]]]
    destructible: {material: stone, pattern: bricks, chunks: 64, anchor: bottom,
                   rubble: {lifetime: 6, shards: 400}}
  gate:
    transform: {position: [790, 569]}
    shape: {box: [16, 98]}
    destructible: {material: wood, pattern: splinters, chunks: 6, anchor: top,
                   rubble: {lifetime: 2.5, shards: 400}}
  upper_chain:
    prefab: link
    transform: {position: [646, 463], angle: -44}
    repeat: {count: 9, step: [19, 0], join: {}}
  lower_chain:
    prefab: link
    transform: {position: [656, 480], angle: -32}
    repeat: {count: 7, step: [19, 0], join: {}}
  upper_hook: {joint: {a: upper_chain/1, b: drawbridge, at: [639, 470]}}
  upper_winch: {joint: {a: upper_chain/9, b: gatehouse, at: [763, 350]}}
  lower_hook: {joint: {a: lower_chain/1, b: drawbridge, at: [648, 485]}}
  lower_winch: {joint: {a: lower_chain/7, b: gatehouse, at: [762, 414]}}
  curtain:
    prefab: scenery
    transform: {position: [890, 620]}
    shape:
      polygon: [[0, 0], [0, -150], [26, -150], [26, -134], [52, -134], [52, -150], [78, -150], [78, -134],
                [104, -134], [104, -150], [130, -150], [130, -134], [156, -134], [156, -150], [200, -150], [200, 0]]
  flag: {prefab: flag, transform: {position: [990, 575]}}
  keep:
    prefab: building
    transform: {position: [1160, 620]}
    shape:
      polygon: [[-70, 0], [-70, -330], [-84, -346], [-84, -392], [-62, -392], [-62, -376], [62, -376],
                [62, -392], [84, -392], [84, -346], [70, -330], [70, 0]]
      holes:
        - [[-11, -240], [-11, -276], [0, -290], [11, -276], [11, -240]]
        - [[-11, -120], [-11, -156], [0, -170], [11, -156], [11, -120]]
    destructible: {material: stone, pattern: bricks, chunks: 120, anchor: bottom, stress: true,
                   rubble: {lifetime: 9, stress: true, shards: 150}}
  gate_gun: {prefab: turret, transform: {position: [800, 300]}, subsystems: {cannon: {gunner: {high_arc: true}, gun: {speed: 800}}}}
  keep_gun: {prefab: turret, transform: {position: [1150, 232]}, subsystems: {cannon: {gunner: {high_arc: true}, gun: {reload: 3.7}}}}
  powder: {prefab: keg, transform: {position: [1062, 604]}}
  tip: {prefab: tip, transform: {position: [540, 385]}, text: {words: Space cuts the chains. Line both up.}}
