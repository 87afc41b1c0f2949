# What both maps include. A tile or an object gets the prefab that its class names.
settings: {gravity: [0, 700], keep: [coins, lives]}

repositories:
  coins: {type: number}
  lives: {type: number, value: 3}
  key: {type: flag}
  checkpoint: {type: point}

prefabs:
  hero:
    shape: {capsule: [10, 15]}
    body: {mass: 2, mask: {except: [31]}}
    sprite: {image: hero.png, pixel_art: true, layer: 2, flip_x: {from: player/legs.faces_left}}
    animation:
      size: [16, 16]
      clip: {from: player/legs.motion}
      clips: {idle: {frames: [0, 1], rate: 2}, run: [2, 3, 4, 5], jump: [6], fall: [7]}
    camera: {size: [320, 180], lead: [0, -16]}
    subsystems:
      player:
        keys: {type: keyboard, axes: {run: [left, right]}, buttons: {jump: up, drop: down, fire: space}}
        pad: {type: joystick, axes: {run: x}, buttons: {jump: a, drop: down, fire: [b, x]}}
        legs: {type: walker, speed: 100, acceleration: 1200, jump_height: 40,
               move: {from: [keys.run, pad.run]}, jump: {from: [keys.jump, pad.jump]},
               drop: {from: [keys.drop, pad.drop]}}
        gun: {type: gun, projectile: shot, speed: 480, reload: 0.25, ammo: 99999, barrel: 6,
              aim: {from: legs.faces_left, scale: 180}, fire: {from: [keys.fire, pad.fire]}}
        health: {type: health}
    rules:
      - {when: died, add: {lives.value: -1}, spawn: tatters, sound: hurt, shake: 3,
         set: {sprite.visible: false, body.type: static, body.mask: [], player/weapon.ammo: 0}}
      - {when: died, only_if: lives.value, after: 1, respawn: ., set: {transform.position: {from: checkpoint.value}}}
      - {when: died, unless: lives.value, spawn: game_over, sound: lose}
  shot:
    shape: {circle: 1.5}
    body: {mass: 0.1, sensor: true, mask: {except: [31]}}
    sprite: {color: "#fff3a0"}
    projectile: {energy: 1e7}
    lifetime: 0.4
    rules: [{when: touched, by: bricks, after: 0.05, explode: {radius: 20, damage: 0, impulse: 25}}]  # scatters them
  tatters:
    lifetime: 1
    emitter: {burst: 40, velocity: [0, -90], velocity_spread: [50, 50]}
    particles: {draw: squares, lifetime: 0.8, sizes: [3, 1], colors: ["#e0403c", "#3a78e0", "#ffd0a0"], pick_color: true}

  zone: {body: {type: static, sensor: true}, sprite: {pixel_art: true}}
  exit: {prefab: zone}  # Each map gives its exit the rule that names the next level.
  hazard: {prefab: zone, rules: [{when: touched, by: hero, hurt: 100}]}
  coin: {prefab: zone, rules: [{when: touched, by: hero, add: {coins.value: 1}, sound: coin, despawn: .}]}
  key: {prefab: zone, rules: [{when: touched, by: hero, set: {key.value: true}, sound: key, despawn: .}]}
  checkpoint:
    prefab: zone
    shape: {box: [16, 96]}  # too tall to jump over
    animation: {size: [16, 16], clips: {down: [24], up: {frames: [25, 26], rate: 4}}}
    rules: [{when: touched, by: hero, set: {checkpoint.value: {from: transform.position}, animation.clip: up}}]
  lift:
    sprite: {image: tiles.png, region: [80, 16, 16, 8], tile: true, pixel_art: true}
    body: {type: kinematic, one_way: true}
    mover: {speed: 45, wait: 1}
  # Rubble is on layer 31, which the hero and his shots pass through.
  bricks: {destructible: {material: stone, chunks: 6, rubble: &rubble {lifetime: 1, fade: 0.5, categories: [31]}}}
  door:
    sprite: {image: tiles.png, region: [112, 32, 16, 32], pixel_art: true}
    destructible: {pattern: splinters, anchor: bottom, damaged_by: key, rubble: *rubble}
    rules: [{when: touched, by: hero, only_if: key.value, shatter: ., shake: 2}]

  banner: {text: {anchor: center, offset: [0, -38], size: 24, color: gold}}
  again:
    text: {words: Press Enter or Start to play again, anchor: center, offset: [0, -16], size: 10}
    subsystems: {menu: {keys: {type: keyboard, taps: {go: return}}, pad: {type: joystick, taps: {go: start}}}}
    rules:
      - &again {when: menu/keys.go, set: {coins.value: 0, lives.value: 3}, level: game.yaml}
      - {<<: *again, when: menu/pad.go}
  game_over: {prefab: banner, text: {words: GAME OVER, color: tomato}, children: {again: {prefab: again}}}

entities:
  purse: {text: {words: "Coins {}", value: {from: coins.value}, anchor: topleft, offset: [-6, -8], size: 11, color: gold}}
  hearts: {text: {words: "Lives {}", value: {from: lives.value}, anchor: topright, offset: [6, -8], size: 11}}
  pocket: {text: {words: You have the key, visible: {from: key.value}, anchor: top, offset: [0, -8], size: 11}}
  help: {text: {words: "Left, Right: run     Up: jump     Down: drop     Space: shoot     Pad: stick, A, B", anchor: bottom, offset: [0, 9], size: 9}}
