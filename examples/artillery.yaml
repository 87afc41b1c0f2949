settings: {bounds: [-300, -3000, 1500, 800]}

materials:
  turf: {prefab: dirt, top: {color: "#5d9b3a", width: 9}, rim: {color: "#c9a066", width: 4}}
  girder: {prefab: metal, color: "#c2482f", hardness: 3}

prefabs:
  shell:
    shape: {circle: 4}
    body: {mass: 0.5}
    sprite: {color: gray15}
    explosive: {radius: 70, damage: 0.6, impulse: 500, carve: 38, scorch: 60}
  dirt_bomb:
    prefab: shell
    sprite: {color: saddlebrown}
    explosive: {damage: 0, impulse: 0, carve: 0, scorch: 0, fill: 55}
  medal: {shape: {circle: 7}, body: {}, sprite: {color: gold}}
  gunner:
    tags: player
    shape: {capsule: [18, 30]}
    body: {mass: 2}
    drop: {prefab: medal, count: 4, speed: 250}
    subsystems:
      life:
        health: {type: health, despawn: true}
      play:
        keys: {type: keyboard, always_active: true}
        legs: {type: walker, speed: 70, jump_height: 30, max_slope: 60, move: {from: keys.walk}}
        kit: {type: kit, turn: {from: keys.aim}, swap: {from: keys.swap}, use: {from: keys.use},
              place: {from: keys.place}}
        gun: {type: gun, projectile: shell, speed: 930, reload: 1.5, ammo: 99, barrel: 22,
              aim: {from: kit.angle}, fire: {from: kit.shell}}
      mortar:
        gun: {type: gun, projectile: dirt_bomb, speed: 700, reload: 1.5, ammo: 9, barrel: 22,
              aim: {from: play/kit.angle}, fire: {from: play/kit.dirt_bomb}}

entities:
  land:
    shape:
      polygon: [[0, 700], [0, 470], [140, 450], [260, 460], [420, 520], [520, 400], [600, 330],
                [680, 400], [790, 530], [950, 460], [1070, 450], [1200, 480], [1200, 700]]
    destructible:
      material: turf
      chunks: 200
      anchor: bottom
      islands: crumble
      back_wall: 0.45
      regions:
        - {polygon: [[520, 560], [570, 490], [660, 500], [700, 590], [600, 630]], material: stone}
        - {polygon: [[0, 700], [0, 660], [500, 675], [1200, 655], [1200, 700]], material: stone}
      strength: 1000  # so that only carving changes it
      threshold: .inf
  keg:
    transform: {position: [420, 495]}
    shape: {box: [26, 34]}
    sprite: {color: firebrick}
    destructible: {chunks: 6}
    explosive: {radius: 120, carve: 70, scorch: 100}
  red:
    prefab: gunner
    transform: {position: [150, 430]}
    sprite: {color: crimson}
    subsystems:
      play:
        keys: {axes: {walk: [a, d], aim: [w, s]}, buttons: {use: space}, taps: {place: space, swap: q}}
        kit: {start: -50}
  blue:
    prefab: gunner
    transform: {position: [1050, 430]}
    sprite: {color: royalblue}
    subsystems:
      play:
        keys: {axes: {walk: [left, right], aim: [down, up]}, buttons: {use: return},
               taps: {place: return, swap: rshift}}
        kit: {start: -130}
