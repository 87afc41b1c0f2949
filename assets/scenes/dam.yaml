# A lake between two dams. One stands over the village, and one over the fort.
include: kit.yaml
settings: {substeps: 1}
repositories:
  failed: {type: flag}
prefabs:
  dam:
    prefab: building
    destructible: {material: concrete, chunks: 34, anchor: bottom, stress: true, strength: 0.8,
                   rubble: {lifetime: 15, shards: 250}}
  sunk_gun:  # No blast harms it, but it drowns.
    prefab: turret
    remove: [explosive, drop]
    body: {mass: 60}
    subsystems:
      life: {health: {blast_harm: 0, safe_speed: 5000, water_harm: 60}}
      cannon: {gunner: {high_arc: true}, gun: {speed: 1250, reload: 6, spread: 2}}
  cottage:
    prefab: house
    children: {dweller: {prefab: villager, transform: {position: [58, -11]}}}
  villager:
    shape: {capsule: [12, 22]}
    body: {mass: 0.8, fixed_rotation: true}
    sprite: {color: "#f6ecd9"}
    subsystems: {life: {health: {type: health, water_harm: 200}}}
    rules: [{when: died, set: {/failed.value: true}}]
entities:
  rules:
    prefab: judge
    subsystems:
      game:
        referee:
          title: The Dam
          goal: No shell harms the fort's guns. Drown them, and spare the village.
          patience: 20
          lose: {from: /failed.value}
  tank:
    prefab: tank
    transform: {position: [102, 186]}
    subsystems: {cannon: {gun: {ammo: 8}}, mortar: {gun: {ammo: 4, speed: 1000}}}
    remove: subsystems.beam
  valley:
    prefab: land
    shape:
      polygon: [[-900, 210], [152, 210], [152, 196], [158, 196], [176, 420], [190, 640], [440, 640], [452, 520], [450, 450],
                [860, 450], [872, 540], [890, 660], [1010, 660], [1010, 616], [1246, 616], [1256, 500], [1270, 330], [2400, 330], [2400, 1400],
                [-900, 1400]]
  village_green: {prefab: turf, shape: {polygon: [[190, 640], [440, 640], [440, 646], [190, 646]]}}
  near_dam: {prefab: dam, shape: {polygon: [[450, 450], [492, 270], [520, 270], [520, 450]]}}
  far_dam: {prefab: dam, shape: {polygon: [[806, 450], [806, 230], [826, 230], [858, 450]]}}
  lake: {transform: {position: [663, 368]}, shape: {box: [286, 164]}, water: {flows: true, color: "#3f8fb6b4"}}
  boat: {prefab: crate, transform: {position: [650, 284]}, shape: {polygon: [[-36, -8], [36, -8], [24, 8], [-24, 8]]}}
  village: {prefab: cottage, transform: {position: [242, 640]}, repeat: {count: 2, step: [124, 0]}}
  fort_wall:
    prefab: scenery
    transform: {position: [1100, 660]}
    shape:
      polygon: [[-130, 0], [-130, -150], [-105, -150], [-105, -130], [-80, -130], [-80, -150], [-55, -150], [-55, -130],
                [65, -130], [65, -150], [90, -150], [90, -130], [115, -130], [115, -150], [140, -150], [140, 0]]
  stockade: {prefab: crate, transform: {position: [935, 642]}, repeat: {count: [2, 3], step: [37, -36]}}
  guns: {prefab: sunk_gun, transform: {position: [1050, 604]}, repeat: {count: 3, step: [76, 0]}}
  tip: {prefab: tip, transform: {position: [1050, 300]}, text: {words: Break the dam on this side. The lower the better.}}
