# shardkit play examples/asteroids/game.yaml
settings: {gravity: [0, 0], bounds: [-40, -40, 1320, 760], wrap: true}

repositories:
  lives: {type: number, value: 3}
  score: {type: number}

materials:
  basalt: {prefab: stone, color: "#9a8f86", elasticity: 0.9, friction: 0.1}
  rust: {prefab: basalt, color: "#b9764f"}
  comet: {prefab: basalt, color: "#8fc3dd", look: ice}

prefabs:
  rock:
    tags: rock
    shape:
      polygon: [[62, 0], [48, 24], [46, 46], [14, 62], [-10, 52], [-38, 54], [-62, 16], [-52, -8],
                [-56, -34], [-22, -60], [6, -50], [36, -54]]
    # It splits in three, and each piece in three again. The smallest bits turn to dust.
    destructible: {material: basalt, chunks: 3, levels: [3], rubble: {tags: rock, smallest: 500}}
  shot:
    shape: {circle: 3}
    body: {mass: 0.5}
    sprite: {color: "#ffe97a"}
    projectile: {energy: 5e6, carve: 22}
    lifetime: 0.9
    rules:  # A harmless blast drives the new pieces apart.
      - {when: touched, by: rock, add: {score.value: 50}}
      - {when: touched, by: rock, after: 0.05, explode: {radius: 32, damage: 0, impulse: 600}}
  wreck:
    shape: &hull {polygon: [[22, 0], [-14, 14], [-7, 0], [-14, -14]]}
    sprite: {color: "#e8f4ff"}
    destructible: {material: metal, chunks: 7, rubble: {lifetime: 1.5}}
    rules: [{when: start, explode: {radius: 70, impulse: 150}, shake: 10}]
  ship:
    tags: ship
    transform: {angle: -90}
    shape: *hull
    sprite: {color: "#e8f4ff"}
    body: {mass: 4, angular_velocity: {from: helm/turn.sum, scale: 230}}
    subsystems:
      helm:
        keys: {type: keyboard, axes: {turn: [left, right]}, buttons: {thrust: up, fire: space}}
        pad: {type: joystick, axes: {turn: x}, buttons: {thrust: [b, up], fire: a}}
        turn: {type: combine, a: {from: [keys.turn, pad.turn]}}
        jet: {type: thruster, force: 1100, direction: 0, throttle: {from: [keys.thrust, pad.thrust]}}
        gun: {type: gun, projectile: shot, speed: 620, inherit: 1, reload: 0.22, ammo: 99999,
              barrel: 26, aim: {from: transform.angle}, fire: {from: [keys.fire, pad.fire]}}
        shield: {type: timer, interval: 3, repeat: false}
    rules:
      - {when: helm/shield.done, despawn: bubble}
      - {when: touched, by: rock, only_if: helm/shield.done, once: true,
         set: {space/game/brood.cooldown: 1.5}, add: {lives.value: -1}, spawn: wreck, despawn: .}
    children:
      bubble: {shape: {circle: 28}, sprite: {color: "#5cc8ff50"}}
      flame:
        transform: {position: [-10, 0]}
        emitter: {rate: 150, velocity: [-220, 0], velocity_spread: [30, 25],
                  enabled: {from: ../helm/jet.burning}}
        particles: {draw: discs, lifetime: 0.25, sizes: [8, 2], colors: [white, orange, red], additive: true}
  banner:
    text: {anchor: center, offset: [0, -90], size: 80}
    subsystems: {again: {pad: {type: joystick, taps: {go: start}}}}
    rules: [{when: again/pad.go, restart: true}]
    children:
      hint: {text: {words: Press R or Start to play again, anchor: center, offset: [0, 90]}}
  victory: {prefab: banner, text: {words: SECTOR CLEAR, color: palegreen}}
  defeat: {prefab: banner, text: {words: GAME OVER, color: tomato}}

entities:
  space:
    transform: {position: [640, 360]}
    background: {color: "#080b1c"}
    camera: {size: [1280, 720]}
    shape: {box: [1500, 900]}
    body: {type: static, sensor: true}
    emitter: {shape: box, size: [1280, 720], burst: 260}
    particles: {draw: discs, lifetime: 1e6, sizes: [2], size_spread: 0.7, layer: -10,
                colors: [white, lightsteelblue, slategray, wheat], pick_color: true}
    subsystems:
      game:
        hangar: {type: spawner, prefab: ship, max_alive: 1, spawn: {from: ships.greater}}
        radar: {type: trigger_zone, tag: rock}
        rocks: {type: compare, a: {from: radar.count}, b: 0}
        ships: {type: compare, a: {from: lives.value}, b: 0}
        referee: {type: referee, sweep_wins: false, win: {from: rocks.equal}, lose: {from: ships.equal}}
    rules:
      - {when: won, spawn: victory, sound: win}
      - {when: lost, spawn: defeat, sound: lose}
  planet:
    transform: {position: [1150, 800]}
    shape: {circle: 300}
    sprite: {color: "#161d44", layer: -9}
  rock1: {prefab: rock, transform: {position: [180, 160]}, body: {velocity: [50, 18], angular_velocity: 20}}
  rock2: {prefab: rock, transform: {position: [1080, 150]}, body: {velocity: [-22, 48], angular_velocity: -30},
          destructible: {material: rust, seed: 1}}
  rock3: {prefab: rock, transform: {position: [1040, 590]}, body: {velocity: [-55, -12], angular_velocity: 25},
          destructible: {seed: 2}}
  rock4: {prefab: rock, transform: {position: [240, 570]}, body: {velocity: [20, -45], angular_velocity: -15},
          destructible: {material: comet, seed: 3}}
  rock5: {prefab: rock, transform: {position: [640, 70]}, body: {velocity: [45, 30], angular_velocity: 35},
          destructible: {material: comet, seed: 4}}
  points: {text: {words: "SCORE {}", value: {from: score.value}, anchor: topleft, offset: [20, 16], size: 36}}
  ships: {text: {words: "SHIPS {}", value: {from: lives.value}, anchor: topright, offset: [-20, 16], size: 36}}
  title:
    text: {words: "ASTEROIDS     Left, Right: turn     Up: thrust     Space: fire     Pad: stick, B, A",
           anchor: bottom, offset: [0, -12], size: 24, color: lightsteelblue}
