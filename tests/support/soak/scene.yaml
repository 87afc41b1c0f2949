include: stock
settings: {max_pieces: 40, keep: score}
materials:
  odd: {prefab: glass, rim: {color: white}, top: {color: green}}
prefabs:
  odd: {shape: {circle: 4}, body: {}, kit: {rival: /lamp}}
repositories: {score: {type: number}}
entities:
  floor: {transform: {position: [0, 150]}, shape: {box: [900, 60]}, body: {type: static, friction: 1}}
  wall:
    transform: {position: [120, 60]}
    shape: {box: [30, 120]}
    destructible: {material: stone, chunks: 8, anchor: bottom, stress: true}
    children:
      torch: {transform: {position: [0, -50]}, sprite: {image: dot.png}, emitter: {rate: 5}}
  lamp: {transform: {position: [170, 30]}, shape: {circle: 8}, body: {mass: 2}}
  rod: {joint: {type: pin, a: wall, at: [130, 5], b: lamp}}
  crate: {prefab: crate, transform: {position: [0, 98.05]}, drop: {prefab: cannonball}}
  lift:
    transform: {position: [-30, 40]}
    shape: {box: [60, 8]}
    body: {one_way: true}
    mover: {path: [[0, -30]]}
    text: {value: {from: score.value, scale: 2}}
    rules:
      - {when: touched, add: {score.value: 1}, hurt: 5, sound: coin}
      - {when: score.value, after: 0.05, spawn: odd, shatter: crate}
      - {when: gone, explode: 20, respawn: lamp}
  keg: {prefab: keg, transform: {position: [-80, 102.05]}, explosive: {radius: 30}}
  tank:
    transform: {position: [-200, 110.05]}
    shape: {box: [40, 20]}
    body: {}
    kit: {rival: crate, crew: [wall, crate], pocket: {friend: wall}}
    subsystems:
      gear:
        gunner: {type: gunner, target: wall}
        gun: {type: gun, projectile: cannonball, reload: 0.6, aim: {from: gunner.aim}, fire: {from: gunner.fire}}
        health: {type: health, despawn: true}
