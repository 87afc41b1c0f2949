# Behind the demo's menu: a cannon and a mortar shell an outpost.
include: kit.yaml
settings: {seed: 3}
prefabs:
  cannonball: {prefab: shell, body: {mass: 10}, remove: explosive}
entities:
  loop: {rules: [{when: start, after: 18, restart: true}]}
  ground: {prefab: land, shape: {polygon: [[-900, 620], [2400, 620], [2400, 1400], [-900, 1400]]}}
  grass: {prefab: turf, shape: {polygon: [[-900, 620], [2400, 620], [2400, 626], [-900, 626]]}}
  tower:
    prefab: building
    transform: {position: [1080, 620]}
    shape:
      polygon: [[-50, 0], [-50, -300], [-70, -320], [-70, -370], [-42, -370], [-42, -350],
                [-14, -350], [-14, -370], [14, -370], [14, -350], [42, -350], [42, -370],
                [70, -370], [70, -320], [50, -300], [50, 0]]
      holes: [[[-12, -230], [-12, -270], [0, -282], [12, -270], [12, -230]]]
    destructible: {material: stone, pattern: bricks, chunks: 130, anchor: bottom, stress: true,
                   rubble: {stress: true, shards: 150}}
  crates: {prefab: crate, transform: {position: [1180, 602]}, repeat: {count: [2, 2], step: [38, -36], taper: 1}}
  tank:
    prefab: tank
    transform: {position: [580, 596]}
    remove: [subsystems.crew, subsystems.driving, subsystems.beam, subsystems.mortar, subsystems.cannon]
    subsystems:
      siege:
        gunner: {type: gunner, target: tower}
        gun: {type: gun, projectile: cannonball, speed: 1400, reload: 1.5, ammo: 9, spread: 7, mount: [4, -19],
              barrel: 40, turns: barrel, aim: {from: gunner.aim}, fire: {from: gunner.fire}}
