settings: {bounds: [-300, -3000, 1500, 800]}

prefabs:
  shell:
    shape: {circle: 4}
    body: {mass: 0.5}
    sprite: {color: gray15}
    explosive: {radius: 70, damage: 0.6, impulse: 500, carve: 38}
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
        crank: {type: crank, turn: {from: keys.aim}}
        gun: {type: gun, projectile: shell, speed: 930, reload: 1.5, ammo: 99, barrel: 22,
              aim: {from: crank.angle}, fire: {from: keys.fire}}

entities:
  land:
    shape:
      polygon: [[0, 700], [0, 470], [140, 450], [260, 460], [420, 520], [520, 400], [600, 330],
                [680, 400], [790, 530], [950, 460], [1070, 450], [1200, 480], [1200, 700]]
    # So strong that only carving changes it.
    destructible: {material: dirt, chunks: 200, anchor: bottom, strength: 1000, threshold: .inf}
  keg:
    transform: {position: [420, 495]}
    shape: {box: [26, 34]}
    sprite: {color: firebrick}
    destructible: {chunks: 6}
    explosive: {radius: 120, carve: 70}
  red:
    prefab: gunner
    transform: {position: [150, 430]}
    sprite: {color: crimson}
    subsystems:
      play:
        keys: {axes: {walk: [a, d], aim: [w, s]}, buttons: {fire: space}}
        crank: {start: -50}
  blue:
    prefab: gunner
    transform: {position: [1050, 430]}
    sprite: {color: royalblue}
    subsystems:
      play:
        keys: {axes: {walk: [left, right], aim: [down, up]}, buttons: {fire: return}}
        crank: {start: -130}
