# A cannon and a mortar shell an outpost. Click anywhere to help.
settings: {seed: 3, bounds: [-1500, -2000, 2800, 1200]}

prefabs:
  shell:
    shape: {circle: 6}
    body: {mass: 10}
    sprite: {color: "#2b2f3a"}
  crate:
    shape: {box: [44, 44]}
    destructible: {material: wood, pattern: splinters, chunks: 9}

subsystems:
  battery:
    gunner: {type: gunner}
    gun: {type: gun, projectile: shell, barrel: 40,
          aim: {from: gunner.aim}, fire: {from: gunner.fire}}

entities:
  ground:
    transform: {position: [640, 710]}
    shape: {box: [4000, 60]}
    body: {type: static, material: dirt}
  pane:
    transform: {position: [640, 570]}
    shape: {box: [16, 220]}
    destructible: {material: glass, chunks: 30, anchor: bottom}
  tower:
    transform: {position: [880, 680]}
    shape:
      polygon: [[-50, 0], [-50, -300], [-70, -320], [-70, -370], [-42, -370], [-42, -350],
                [-14, -350], [-14, -370], [14, -370], [14, -350], [42, -350], [42, -370],
                [70, -370], [70, -320], [50, -300], [50, 0]]
      holes: [[[-12, -230], [-12, -270], [0, -282], [12, -270], [12, -230]]]
    destructible: {material: stone, pattern: bricks, chunks: 170, anchor: bottom, stress: true}
  lantern:
    transform: {position: [975, 440]}
    shape: {circle: 11}
    body: {mass: 2}
    sprite: {color: "#f2b134"}
  rope:
    joint: {type: slide, a: tower, at: [945, 355], b: lantern}
  crate_1: {prefab: crate, transform: {position: [1140, 658]}}
  crate_2: {prefab: crate, transform: {position: [1188, 658]}}
  crate_3: {prefab: crate, transform: {position: [1164, 614]}}
  emplacement:
    transform: {position: [150, 660]}
    shape: {polygon: [[-55, 20], [-35, -20], [35, -20], [55, 20]]}
    body: {type: static, material: metal}
    subsystems:
      cannon:
        prefab: battery
        gunner: {target: tower}
        gun: {speed: 1400, reload: 1.3, ammo: 8, spread: 2}
      mortar:
        prefab: battery
        gunner: {target: crate_3, high_arc: true}
        gun: {speed: 1150, reload: 3, ammo: 3}
