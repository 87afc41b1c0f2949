# A glass tower.
include: kit.yaml
settings: {substeps: 1}
prefabs:
  dynamo:
    prefab: enemy
    shape: {box: [30, 30]}
    body: {mass: 1.5}
    children:
      lamp: {shape: {circle: 7}, sprite: {color: "#f2b84b", layer: 3}}
entities:
  rules:
    prefab: judge
    subsystems:
      game:
        referee: {title: The Glass Tower, goal: Five targets and few rounds. Bring the whole thing down.}
  tank:
    prefab: tank
    transform: {position: [170, 596]}
    subsystems: {cannon: {gun: {ammo: 6}}, mortar: {gun: {ammo: 1}}, beam: {gun: {ammo: 1}}}
  ground:
    prefab: land
    shape: {polygon: [[-900, 620], [740, 620], [770, 700], [1030, 700], [1060, 620], [2400, 620], [2400, 1400], [-900, 1400]]}
  earth: {prefab: earth, shape: {polygon: [[740, 620], [1060, 620], [1030, 700], [770, 700]]}}
  near_grass: {prefab: turf, shape: {polygon: [[-900, 620], [740, 620], [740, 626], [-900, 626]]}}
  far_grass: {prefab: turf, shape: {polygon: [[1060, 620], [2400, 620], [2400, 626], [1060, 626]]}}
  tower:
    prefab: building
    transform: {position: [900, 620]}
    shape:
      polygon: [[-100, 0], [-100, -416], [-112, -416], [-112, -428], [112, -428], [112, -416], [100, -416], [100, 0]]
      holes:
        - [[-85, -6], [-85, -76], [-7, -76], [-7, -6]]
        - [[7, -6], [7, -76], [85, -76], [85, -6]]
        - [[-85, -90], [-85, -160], [-7, -160], [-7, -90]]
        - [[7, -90], [7, -160], [85, -160], [85, -90]]
        - [[-85, -174], [-85, -244], [-7, -244], [-7, -174]]
        - [[7, -174], [7, -244], [85, -244], [85, -174]]
        - [[-85, -258], [-85, -328], [-7, -328], [-7, -258]]
        - [[7, -258], [7, -328], [85, -328], [85, -258]]
        - [[-85, -342], [-85, -412], [-7, -412], [-7, -342]]
        - [[7, -342], [7, -412], [85, -412], [85, -342]]
    body: {mask: {except: [7]}}  # or the greenhouse's shards would bring it down
    destructible: {material: glass, chunks: 40, anchor: bottom, stress: true,
                   rubble: {lifetime: 12, shards: 900}}
  greenhouse:
    transform: {position: [560, 620]}
    shape: {polygon: [[-50, 0], [-50, -110], [50, -150], [50, 0]]}
    destructible: {material: glass, pattern: impact, chunks: 16, anchor: bottom,
                   rubble: {lifetime: 1.2, categories: [7], shards: 900}}
  crates: {prefab: crate, transform: {position: [1090, 602]}, repeat: {count: [2, 2], step: [38, -36], taper: 1}}
  left_gun: {prefab: turret, transform: {position: [822, 180]}}
  right_gun: {prefab: turret, transform: {position: [975, 180]}, subsystems: {cannon: {gunner: {high_arc: true}}}}
  dynamo_1: {prefab: dynamo, transform: {position: [946, 431]}}
  dynamo_2: {prefab: dynamo, transform: {position: [854, 347]}}
  dynamo_3: {prefab: dynamo, transform: {position: [946, 263]}}
  tip: {prefab: tip, transform: {position: [600, 400]}, text: {words: The ground floor carries it all.}}
