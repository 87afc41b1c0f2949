# A timber street on stone piers, in a wind. Its bells hang over the garrison.
include: kit.yaml
settings: {substeps: 1}
materials:
  wood: {burn_time: 4.5, fire_speed: 38}
prefabs:
  flare:
    prefab: shell
    body: {mass: 0.1}
    sprite: {color: "#f2b84b"}
    explosive: {radius: 16, damage: 0, impulse: 0, ignite: 30}
    rules: [{when: start, spawn: flash}]
    particles: {colors: ["#fff6c8", "#f2b84b", "#c8473f"]}
  firepot: {prefab: flare, shape: {circle: 7}}
  pier: {shape: {box: [28, 224]}, body: {type: static, material: masonry}}
  span:
    shape: {box: [200, 16]}
    destructible: {material: wood, pattern: grid, chunks: 8,
                   anchor: [{box: [14, 16], at: [-93, 0]}, {box: [14, 16], at: [93, 0]}],
                   rubble: {lifetime: 3, shards: 200}}
  hall:
    shape:
      polygon: [[-26, 0], [-26, -96], [-34, -96], [0, -140], [34, -96], [26, -96], [26, 0]]
      holes: [[[-10, -22], [-10, -42], [10, -42], [10, -22]], [[-10, -64], [-10, -84], [10, -84], [10, -64]]]
    destructible: {material: wood, chunks: 8, anchor: bottom, rubble: {lifetime: 2.5, shards: 900}}
  bell:
    tags: bell
    shape: {polygon: [[-27, 24], [-20, 12], [-16, -12], [-8, -22], [8, -22], [16, -12], [20, 12], [27, 24]]}
    body: {material: metal, mass: 30, friction: 1}
    sprite: {color: "#e0b04c", layer: 2}
  guardhouse:
    prefab: building
    tags: target
    shape:
      polygon: [[-84, 0], [-84, -76], [-60, -76], [-60, -62], [60, -62], [60, -76], [84, -76], [84, 0]]
      holes: [[[-44, -26], [-44, -38], [-14, -38], [-14, -26]], [[14, -26], [14, -38], [44, -38], [44, -26]]]
    sprite: {color: "#b8645a"}
    destructible: {material: stone, pattern: bricks, chunks: 12, anchor: bottom, damaged_by: bell, strength: 0.3,
                   rubble: {shards: 700}}
    rules: [{when: touched, by: bell, once: true, explode: {radius: 110, impulse: 120}, shatter: ., shake: 6}]
entities:
  rules:
    prefab: judge
    subsystems:
      game:
        referee:
          title: The Timber Town
          goal: Stone does not burn, but the street does. Drop the bells on the guardhouses.
          patience: 25
  tank:
    prefab: tank
    transform: {position: [130, 596]}
    subsystems: {cannon: {gun: {projectile: flare, ammo: 2}}, mortar: {gun: {projectile: firepot, ammo: 3}}}
    remove: subsystems.beam
  ground: {prefab: land, shape: {polygon: [[-900, 620], [2400, 620], [2400, 1400], [-900, 1400]]}}
  grass: {prefab: turf, shape: {polygon: [[-900, 620], [2400, 620], [2400, 626], [-900, 626]]}}
  wind:
    transform: {position: [900, 250]}
    shape: {box: [1100, 300]}
    directional: {acceleration: [170, 0]}
    force_zone: {}
  leaves:
    transform: {position: [-20, 260]}
    emitter: {shape: box, size: [10, 380], rate: 7, velocity: [330, 0], velocity_spread: [50, 14]}
    particles: {lifetime: 4.5, draw: streaks, sizes: [16], colors: "#f6ecd9", alphas: [0.5], gravity: 0}
  near_piers: {prefab: pier, transform: {position: [400, 508]}, repeat: {count: 3, step: [200, 0]}}
  far_piers: {prefab: pier, transform: {position: [840, 508]}, repeat: {count: 3, step: [200, 0]}}
  firewall:
    prefab: pier
    shape: {polygon: [[800, 396], [800, 226], [812, 226], [812, 240], [828, 240], [828, 226], [840, 226], [840, 396]]}
  tip: {prefab: tip, transform: {position: [205, 330]}, text: {words: Light it upwind. Lob one over the wall.}}
  span: {prefab: span, transform: {position: [500, 388]}}
  span_2: {prefab: span, transform: {position: [700, 388]}}
  span_3: {prefab: span, transform: {position: [940, 388]}}
  span_4: {prefab: span, transform: {position: [1140, 388]}}
  hall: {prefab: hall, transform: {position: [440, 380]}}
  hall_2: {prefab: hall, transform: {position: [560, 380]}}
  hall_3: {prefab: hall, transform: {position: [640, 380]}}
  hall_4: {prefab: hall, transform: {position: [760, 380]}}
  hall_5: {prefab: hall, transform: {position: [880, 380]}}
  hall_6: {prefab: hall, transform: {position: [1000, 380]}}
  hall_7: {prefab: hall, transform: {position: [1080, 380]}}
  hall_8: {prefab: hall, transform: {position: [1200, 380]}}
  bell: {prefab: bell, transform: {position: [500, 356]}}
  bell_2: {prefab: bell, transform: {position: [700, 356]}}
  bell_3: {prefab: bell, transform: {position: [940, 356]}}
  bell_4: {prefab: bell, transform: {position: [1140, 356]}}
  guardhouse: {prefab: guardhouse, transform: {position: [500, 620]}}
  guardhouse_2: {prefab: guardhouse, transform: {position: [700, 620]}}
  guardhouse_3: {prefab: guardhouse, transform: {position: [940, 620]}}
  guardhouse_4: {prefab: guardhouse, transform: {position: [1140, 620]}}
