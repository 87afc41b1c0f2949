# A small planet, with towers that no charge harms.
include: kit.yaml
settings: {gravity: [0, 0], substeps: 1, bounds: [-900, -1100, 2200, 1900]}
prefabs:
  charge:
    shape: {circle: 4}
    body: {mass: 0.05, mask: {except: [5]}}  # Charges and the hero pass by the towers, which are on layer 5.
    sprite: {color: "#f2b84b"}
    explosive: {radius: 30, damage: 0, impulse: 0, carve: 30, power: 2}
    lifetime: 6
  beacon:
    tags: target
    shape: {polygon: [[-11, 10], [-11, -2], [0, -12], [11, -2], [11, 10]]}
    body: {mass: 2, friction: 1, categories: [5]}
    sprite: {color: "#e8645a", layer: 2}
    rules: [{when: touched, by: air, explode: {radius: 60, impulse: 120}, shake: 4, despawn: .}]
  tower:
    shape: {polygon: [[-17, 50], [-12, -38], [-19, -44], [-19, -50], [19, -50], [19, -44], [12, -38], [17, 50]]}
    body: {categories: [5]}
    destructible: {material: stone, pattern: bricks, chunks: 22, anchor: bottom, stress: true, strength: 0.2, break_speed: 70,
                   rubble: {lifetime: 12, shards: 200}}
    rules: [{when: split, shake: 3}]
entities:
  rules:
    prefab: judge
    subsystems:
      game:
        referee:
          title: The Planet
          goal: Your charges only dig. Undermine each tower, to bring its red beacon down.
          patience: 8
          round_points: 50
  space:
    transform: {position: [640, 360]}
    background: {color: "#171a30"}
    emitter: {shape: box, size: [1700, 1100], burst: 220}
    particles: {lifetime: 1e5, colors: "#f6ecd9", color_spread: 0.3, draw: discs, sizes: [2.5], gravity: 0, layer: -9}
  planet:
    transform: {position: [640, 372]}
    shape: {circle: 185}
    destructible: {material: dirt, chunks: 24, anchor: {circle: 70}, anchor_to: world, strength: 40, back_wall: 0.45,
                   rubble: {lifetime: 2, shards: 400}}
  air:
    tags: air
    transform: {position: [640, 372]}
    shape: {circle: 262}
    body: {type: static, sensor: true}
    sprite: {color: "#232b4d", layer: -8}
  core:
    transform: {position: [640, 372]}
    shape: {circle: 62}
    body: {type: static, material: bedrock}
    sprite: {color: "#b5583c", layer: 1}
    attractor: {strength: 750}
    force_zone: {gravity: true}
  tank:
    tags: player
    transform: {position: [640, 170]}
    shape: {capsule: [18, 32]}
    body: {mass: 2, mask: {except: [5]}}
    sprite: {color: "#3fa7a0", layer: 3}
    children:
      visor: {transform: {position: [0, -7]}, shape: {box: [12, 6]}, sprite: {color: "#f6ecd9", layer: 4}}
    subsystems:
      crew:
        mouse: {type: mouse}
        letters: {type: keyboard, axes: {move: [a, d]}, buttons: {jump: w}}
        arrows: {type: keyboard, axes: {move: [left, right]}, buttons: {jump: up}}
        bar: {type: keyboard, buttons: {jump: space}}
      walking:
        legs:
          type: walker
          speed: 190
          jump_height: 150
          move: {from: [crew/letters.move, crew/arrows.move]}
          jump: {from: [crew/letters.jump, crew/arrows.jump, crew/bar.jump]}
      cannon:
        gun: {type: gun, projectile: charge, speed: 520, reload: 0.3, ammo: 20, barrel: 4,
              aim: {from: crew/mouse.aim}, fire: {from: crew/mouse.left}}
      life: {health: {type: health, blast_harm: 0, safe_speed: 900}}
  tip: {prefab: tip, transform: {position: [1090, 370]}, text: {words: Dig out the ground under each tower.}}
  tower: {prefab: tower, transform: {position: [831.07, 236.58], angle: 54.6}}
  tower_2: {prefab: tower, transform: {position: [812.13, 530.77], angle: 132.8}}
  tower_3: {prefab: tower, transform: {position: [468.3, 531.27], angle: -132.8}}
  tower_4: {prefab: tower, transform: {position: [433.37, 261.72], angle: -61.9}}
  beacon: {prefab: beacon, transform: {position: [878.07, 198.91], angle: 53.9}}
  beacon_2: {prefab: beacon, transform: {position: [859.46, 568.24], angle: 131.8}}
  beacon_3: {prefab: beacon, transform: {position: [420.75, 568.51], angle: -131.8}}
  beacon_4: {prefab: beacon, transform: {position: [379.59, 234.89], angle: -62.3}}
