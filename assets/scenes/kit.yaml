# What the demo's levels are made of.
settings: {substeps: 2, bounds: [-900, -1500, 2400, 800], max_pieces: 260}

materials:
  stone: {color: "#b7a898"}
  concrete: {color: "#a8a3ad"}
  wood: {color: "#b9814f"}
  dirt: {color: "#7a5442", top: {color: "#8a9a55", width: 7}, rim: {color: "#b58a62", width: 4}}
  metal: {color: "#5d6480"}
  glass: {color: "#a9e3e6d0"}
  bedrock: {prefab: dirt, color: "#453542"}
  masonry: {prefab: stone, color: "#80727c"}

  plaster: {prefab: wood, look: concrete, color: "#efe0c4"}
prefabs:
  judge:
    rules: [{when: won, sound: win}, {when: lost, sound: lose}]
    subsystems: {game: {referee: {type: referee, hero: /tank, patience: 9}}}
  tip:  # it goes at the first shot
    text: {size: 21, color: "#f6ecd9", visible: {from: /rules/game/referee.quiet}}
    rules: [{when: /tank/cannon/weapon.shots, despawn: .}]
  building: {rules: [{when: split, shake: 3}]}
  land: {body: {type: static, material: bedrock, categories: {except: [3]}}}
  earth:  # It lies in a hollow of the land, under what can be undermined.
    tags: earth
    body: {categories: {except: [3]}}
    destructible: {material: dirt, chunks: 8, anchor: bottom, anchor_to: world, strength: 40, islands: stay,
                   back_wall: 0.5, rubble: {lifetime: 1.5, shards: 150}}
  turf: {sprite: {color: "#8a9a55", layer: 1}}
  scenery: {body: {type: static, sensor: true, material: masonry, mask: []}, sprite: {layer: -3}}
  flag:
    shape: {box: [4, 90]}
    body: {type: static, sensor: true}
    sprite: {color: "#f6ecd9", layer: -1}
    subsystems:
      goal: {zone: {type: trigger_zone, tag: player}}
    children:
      cloth:
        shape: {polygon: [[2, -45], [44, -38], [32, -30], [44, -20], [2, -18]]}
        sprite: {color: "#f2b84b", layer: -1}
  crate:
    shape: {box: [36, 36]}
    destructible: {material: wood, pattern: splinters, chunks: 6, rubble: {lifetime: 7, shards: 150}}
  keg:
    shape: {polygon: [[-10, -16], [10, -16], [14, -5], [14, 5], [10, 16], [-10, 16], [-14, 5], [-14, -5]]}
    sprite: {color: "#c8473f"}
    destructible: {material: wood, pattern: splinters, chunks: 4, rubble: {lifetime: 4, shards: 150}}
    explosive: {radius: 100, impulse: 700}
    rules: [{when: destroyed, shake: 5}]
  outcry: {text: {words: Our house!, size: 30, color: "#e8645a"}}
  house:  # A level with one needs a flag named `failed`.
    shape:
      polygon: [[-42, 0], [-42, -56], [-50, -56], [0, -96], [50, -56], [42, -56], [42, 0]]
      holes: [[[-28, -22], [-28, -42], [-10, -42], [-10, -22]], [[8, -3], [8, -40], [28, -40], [28, -3]]]
    destructible:
      material: plaster
      chunks: 14
      anchor: bottom
      destroyed_at: 0.85
      rubble: {shards: 150}
      regions: [{box: [110, 44], at: [0, -78], material: wood}]
    children:
      lamp: {shape: {box: [70, 44]}, transform: {position: [0, -23]}, sprite: {color: "#f2b84b", layer: -1}}
    rules: [{when: destroyed, set: {/failed.value: true}, spawn: {prefab: outcry, offset: [0, -110]}}]
  link:
    shape: {polygon: [[-11, -1.5], [-6, -4], [6, -4], [11, -1.5], [11, 1.5], [6, 4], [-6, 4], [-11, 1.5]],
            holes: [[[-6, -1.2], [6, -1.2], [6, 1.2], [-6, 1.2]]]}
    body: {mass: 2, group: 7, mask: [3]}  # so that a fallen chain trips no tank
    sprite: {color: "#2c3046", layer: -1}
    destructible: {material: metal, pattern: grid, chunks: 2, strength: 0.3, threshold: 1e9}
  scrap:
    shape: {polygon: [[-7, 4], [-3, -5], [8, -3], [5, 5]]}
    body: {material: metal, mass: 1}
    sprite: {color: "#7d3536"}

  flash:
    lifetime: 0.4
    emitter: {burst: 9, velocity_spread: [70, 70]}
    particles: {lifetime: 0.2, lifetime_spread: 0.5, draw: discs, colors: ["#fff6c8", "#f2b84b", "#96828c"],
                alphas: [1, 0.6, 0], sizes: [7, 17], gravity: 0}
  pit: {explosive: {radius: 1, damage: 0, impulse: 0, carve: 32, power: 1.5, fuse: 0.05}}
  shell:
    shape: {circle: 4}
    body: {mass: 2}
    sprite: {color: "#1f2233"}
    explosive: {radius: 46, impulse: 300}
    rules: [{when: start, spawn: flash}, {when: gone, shake: 3}, {when: touched, by: earth, spawn: pit}]
    emitter: {rate: 70}
    particles: {lifetime: 0.35, draw: discs, sizes: [4, 9], alphas: [0.5, 0], colors: "#f6ecd9", gravity: 0}
  bomb:
    prefab: shell
    shape: {circle: 7}
    explosive: {radius: 85, impulse: 600}
    rules: [{when: start, spawn: flash}, {when: gone, shake: 6}, {when: touched, by: earth, spawn: pit}]
  enemy_shell:
    prefab: shell
    sprite: {color: "#c8473f"}
    explosive: {radius: 44, damage: 0.2, impulse: 150}

  wheel:
    shape: {circle: 11}
    body: {material: metal, mass: 3, friction: 1.6, categories: {except: [3]}}
    sprite: {color: "#2c3046", layer: 3}
    joint: {b: ..}
    children:
      hub: {shape: {box: [11, 4]}, sprite: {color: "#9097b4", layer: 4}}
  barrel:
    shape: {polygon: [[0, -3], [32, -3], [32, -4.5], [40, -4.5], [40, 4.5], [32, 4.5], [32, 3], [0, 3]]}
    sprite: {color: "#2c3046", layer: 1}
  enemy:
    tags: target
    body: {material: metal, mass: 8}
    sprite: {color: "#c8473f", layer: 2}
    explosive: {radius: 40, damage: 0.3, impulse: 200, "on": broken}
    drop: {prefab: scrap, count: 3, speed: 220}
    subsystems:
      life: {health: {type: health, despawn: true, blast_harm: 170, safe_speed: 110, fall_harm: 130}}
  turret:
    prefab: enemy
    shape: {polygon: [[-22, 12], [-19, -3], [-9, -12], [9, -12], [19, -3], [22, 12]]}
    children:
      barrel: {prefab: barrel, transform: {position: [0, -4], angle: 180}}
      eye: {shape: {circle: 4}, sprite: {color: "#f2b84b", layer: 3}}
    subsystems:
      cannon: {prefab: battery}
  truck:
    prefab: enemy
    shape: {polygon: [[-46, 10], [-46, -4], [-34, -8], [-28, -24], [-12, -24], [-12, -4], [46, -4], [46, 10]]}
    body: {mass: 30}
    children:
      front: {prefab: wheel, transform: {position: [-30, 13]}}
      back: {prefab: wheel, transform: {position: [30, 13]}}
      window: {shape: {polygon: [[-30, -9], [-26, -20], [-17, -20], [-17, -9]]}, sprite: {color: "#f6c88f", layer: 3}}
      load: {shape: {polygon: [[-9, -4], [-9, -26], [-4, -31], [41, -31], [46, -26], [46, -4]]}, sprite: {color: "#7d3536", layer: 2}}
    subsystems:
      driving:
        drive: {type: drive, top_speed: 80, acceleration: 160, gears: 1, command: {from: route.command}}

  wreck:
    shape: &hull {polygon: [[-46, -4], [-38, -12], [-22, -12], [-16, -26], [12, -26], [20, -12], [38, -12], [48, -3], [40, 8], [-40, 8]]}
    sprite: {color: "#2f6f6c"}
    destructible: {material: metal, chunks: 7, strength: 0.02, rubble: {shards: 150}}
    rules: [{when: start, explode: {radius: 70, impulse: 250}, shake: 5}]
  tank:
    tags: player
    shape: *hull
    rules: [{when: died, spawn: wreck, despawn: .}]
    body: {material: metal, mass: 30, categories: {except: [3]}}
    sprite: {color: "#3fa7a0", layer: 2}
    children:
      wheel_1: {prefab: wheel, transform: {position: [-35, 13]}}
      wheel_2: {prefab: wheel, transform: {position: [-12, 13]}}
      wheel_3: {prefab: wheel, transform: {position: [12, 13]}}
      wheel_4: {prefab: wheel, transform: {position: [35, 13]}}
      stripe: {shape: {box: [76, 3]}, transform: {position: [0, -6]}, sprite: {color: "#f6ecd9", layer: 3}}
      barrel: {prefab: barrel, transform: {position: [4, -19]}}
      tube:
        transform: {position: [-29, -10], angle: -70}
        shape: {polygon: [[0, -5], [24, -6.5], [24, 6.5], [0, 5]]}
        sprite: {color: "#2c3046", layer: 1}
    subsystems:
      crew:
        mouse: {type: mouse}
        keys: {type: keyboard, buttons: {beam: space}}
      driving:
        letters: {type: keyboard, axes: {throttle: [a, d]}}
        arrows: {type: keyboard, axes: {throttle: [left, right]}}
        drive:
          type: drive
          top_speed: 170
          acceleration: 420
          parks: true
          gears: 1
          command: {throttle: {from: [letters.throttle, arrows.throttle]}}
      cannon:
        gunner: {type: gunner, point: {from: crew/mouse.position}}
        gun: {type: gun, projectile: shell, speed: 1300, reload: 0.7, ammo: 10, mount: [4, -19],
              barrel: 40, turns: barrel, aim: {from: gunner.aim}, fire: {from: crew/mouse.left}}
      mortar:
        gunner: {type: gunner, high_arc: true, point: {from: crew/mouse.position}}
        gun: {type: gun, projectile: bomb, speed: 1080, reload: 1.6, ammo: 3, mount: [-29, -10],
              barrel: 24, turns: tube, aim: {from: gunner.aim}, fire: {from: crew/mouse.right}}
      beam:
        gunner: {type: gunner, point: {from: crew/mouse.position}}
        gun: {type: cutter, range: 900, reload: 1.2, ammo: 2, mount: [4, -19], barrel: 14,
              aim: {from: gunner.aim}, fire: {from: crew/keys.beam}}
      life: {health: {type: health, blast_harm: 75, safe_speed: 420}}

subsystems:
  battery:
    gunner: {type: gunner, tag: player, hold: {from: /rules/game/referee.quiet}}
    gun: {type: gun, projectile: enemy_shell, speed: 1000, reload: 2.8, ammo: 99, spread: 3.5,
          mount: [0, -4], barrel: 40, turns: barrel, aim: {from: gunner.aim}, fire: {from: gunner.fire}}
