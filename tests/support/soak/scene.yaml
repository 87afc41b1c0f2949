include: [stock, level.tmx]
settings: {max_pieces: 40, keep: score}
materials:
  odd: {prefab: glass, rim: {color: white}, top: {color: green}}
prefabs:
  odd: {shape: {circle: 4}, body: {}, kit: {rival: /lamp}}
  spark: {shape: {circle: 2}, projectile: {carve: 6, energy: 1.0e+6}, lifetime: 0.3}
repositories: {score: {type: number}, alarm: {type: flag}, start: {type: point}}
entities:
  floor: {transform: {position: [0, 150]}, shape: {box: [900, 60]}, body: {type: static, friction: 1}}
  wall:
    transform: {position: [120, 60]}
    shape: {box: [30, 120]}
    destructible: {material: stone, chunks: 8, anchor: bottom, stress: true}
    children:
      torch: {transform: {position: [0, -50]}, sprite: {image: dot.png}, emitter: {rate: 5}}
  pond: {transform: {position: [-330, 90]}, shape: {box: [120, 60]}, water: {}}
  flood: {transform: {position: [60, 100]}, shape: {box: [60, 40]}, water: {flows: true}}
  draught: {transform: {position: [0, -40]}, shape: {circle: 70}, vortex: {}, force_zone: {gravity: true}}
  match: {transform: {position: [260, 35]}, rules: [{when: start, ignite: 10}]}
  lamp: {transform: {position: [170, 30]}, shape: {circle: 8}, body: {mass: 2}}
  rod: {joint: {type: pin, a: wall, at: [130, 5], b: lamp}}
  hinge:
    joint: {type: pivot, a: wall, at: [120, 0], b: vane}
    subsystems: {mill: {motor: {type: joint_motor, throttle: 0.5}}}
  vane: {transform: {position: [120, -20]}, shape: {box: [4, 30]}, body: {}}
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
      - {when: alarm.value, spawn: odd, add: {score.value: 1}}
      - {when: gone, explode: 20, respawn: lamp}
  keg: {prefab: keg, transform: {position: [-80, 102.05]}, explosive: {radius: 30}}
  tank:
    transform: {position: [-200, 110.05]}
    shape: {box: [40, 20]}
    body: {}
    sights: {}
    kit: {rival: crate, crew: [wall, crate], pocket: {friend: wall}}
    subsystems:
      gear:
        gunner: {type: gunner, target: wall}
        gun: {type: gun, projectile: cannonball, reload: 0.6, aim: {from: gunner.aim}, fire: {from: gunner.fire}}
        health: {type: health, despawn: true}
        route: {type: move_along_route, points: [[-220, 110], [-180, 110]], then: loop}
        drive: {type: drive, top_speed: 20, command: {from: route.command}}
  dune:
    transform: {position: [260, 90]}
    shape: {box: [70, 60]}
    destructible: {material: dirt, chunks: 6, anchor: bottom, islands: crumble, back_wall: 0.5}
  isles:  # It starts as two islands. The one with the entity is a stub, which is soon dug away.
    transform: {position: [-20, -130]}
    shape: {polygon: [[-22, -4], [110, -10], [110, 10], [-22, 4]]}
    destructible: {material: wood, chunks: 6, anchor: left, islands: stay, destroyed_at: 0}
  pit: {transform: {position: [-20, -130]}, explosive: {radius: 1, damage: 0, impulse: 0, carve: 12, fuse: 0.01}}
  mine: {transform: {position: [-38, -130]}, explosive: {radius: 1, damage: 0, impulse: 0, carve: 10, fuse: 0.2}}
  ember: {transform: {position: [70, -130]}, rules: [{when: start, ignite: 5}]}
  hut:
    transform: {position: [260, 45]}
    shape: {box: [90, 30]}
    destructible: {chunks: 5, anchor: bottom, stress: true}
    children:
      lens:
        transform: {position: [30, -20]}
        shape: {circle: 6}
        rules: [{when: unmounted, add: {score.value: 1}}]
        subsystems: {arms: {beam: {type: cutter, relative: true, aim: 100, fire: {from: alarm.value}}}}
      jet: {transform: {position: [-30, 0]}, subsystems: {jet: {jet: {type: thruster}}}}
  mast: {transform: {position: [240, 10]}, shape: {box: [8, 40]}, destructible: {chunks: 3, anchor: bottom}}
  trolley:
    transform: {position: [350, 90]}
    shape: {box: [30, 10]}
    body: {group: own}
    destructible: {chunks: 3}
    children: {wheel: {prefab: car_wheel, transform: {position: [0, 16]}, body: {group: own}}}
  flag:
    transform: {position: [-140, -60]}
    sprite: {image: paints.png, scale: 3}
    animation: {size: [8, 8], clips: {idle: [0, 1], wave: [2, 3]}, choice: {from: alarm.value}}
    bar: {value: {from: score.value}, maximum: 9, offset: [0, -20]}
    parallax: [0.8, 1]
    camera: {size: [700, 440], lag: 0}
    lifetime: 3
    subsystems:
      logic:
        timer: {type: timer, interval: 0.2}
        held: {type: latch, toggle: {from: timer.rang}}
        times: {type: counter, up: {from: held.on}, goal: 2}
        high: {type: compare, a: {from: times.count}, b: 1}
        pad: {type: joystick, buttons: {go: a}}
        mix: {type: combine, a: {from: high.greater}, b: {from: pad.go}}
    rules: [{when: logic/mix.either, once: true, set: {alarm.value: true}, spawn: spark}]
