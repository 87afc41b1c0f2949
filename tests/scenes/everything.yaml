# Holds some of every kind of state, for the snapshot round trip.
include: two_guns.yaml
materials:
  marble: {prefab: stone, color: ivory}
entities:
  boulder:
    transform: {position: [1000, 100]}
    shape: {circle: 30}
    body: {velocity: [0, 300], angular_velocity: 200}
    destructible: {material: marble, chunks: 10, levels: [3]}
    children:
      moss: {transform: {position: [0, -30]}, shape: {circle: 4}}
  gate:
    transform: {position: [1300, 610]}
    shape: {box: [120, 100]}
    destructible:
      anchor: {box: [10, 100], at: [-55, 0]}
      regions: [{box: [60, 100], at: [30, 0], material: metal, joint: pivot, joint_at: [0, -45]}]
  breeze: {turbulence: {}, drag: {}}
  chimney:
    transform: {position: [300, 300]}
    emitter: {shape: disc, rate: 70, burst: 20, burst_every: 0.3, velocity_spread: [40, 40]}
    particles: {lifetime: 0.5, lifetime_spread: 0.5, forces: breeze, cap: 50}
  bridge:
    transform: {position: [2200, 400]}
    shape: {box: [300, 20]}
    destructible: {pattern: bricks, chunks: 30, anchor: [left, right], holds: 6, rubble: {lifetime: 0.8, shards: 190}}
  truck: {transform: {position: [2200, 330]}, shape: {box: [50, 30]}, body: {mass: 12}}
  hill:
    transform: {position: [2700, 600]}
    shape: {box: [400, 120]}
    destructible: {material: dirt, anchor: bottom, islands: stay}
  dune:
    transform: {position: [4000, 600]}
    shape: {box: [60, 120]}
    destructible: {material: dirt, chunks: 8, anchor: bottom, islands: crumble, back_wall: 0.5}
  sapper: {transform: {position: [4000, 620]}, explosive: {fuse: 0.1, damage: 0, impulse: 0, carve: 34, scorch: 40}}
  ledge: {transform: {position: [3700, 640]}, shape: {box: [40, 10]}, body: {type: static}, lifetime: 0.4}
  hut:
    transform: {position: [3700, 620]}
    shape: {box: [80, 30]}
    destructible: {chunks: 5, anchor: bottom}
  shed:
    transform: {position: [2850, 520]}
    shape: {box: [40, 40]}
    destructible: {chunks: 4, anchor: bottom}
    children:
      lens:
        transform: {position: [0, -24]}
        shape: {circle: 5}
        subsystems: {arms: {beam: {type: cutter, relative: true, aim: -90, fire: true, reload: 0.3}}}
  mine: {transform: {position: [2850, 495]}, explosive: {fuse: 0.5, damage: 0, impulse: 0, carve: 18}}
  trolley:
    transform: {position: [-1800, 630]}
    shape: {box: [40, 10]}
    body: {group: own}
    children:
      wheel: {transform: {position: [0, 16]}, shape: {circle: 10}, body: {group: own}, joint: {type: wheel, b: ..}}
  dirt_bomb: {transform: {position: [2600, 530]}, explosive: {fuse: 0.2, damage: 0, fill: 25, material: marble}}
  lift:
    transform: {position: [4400, 600]}
    shape: {box: [80, 10]}
    body: {one_way: true}
    mover: {path: [[0, -40]], wait: 0.1}
    camera: {enabled: false}
    parallax: [1, 1]
    text: {value: {from: laps.value, scale: 2}}
    bar: {value: {from: laps.value}, maximum: 9}
    rules:
      - {when: start, after: 1.2, spawn: round}
      - {when: logic/held.on, once: true, add: {laps.value: 1}, sound: coin, shake: 2}
    subsystems:
      logic:
        pad: {type: joystick, buttons: {go: a}}
        high: {type: compare, a: {from: mover.offset.y, scale: -1}, b: 20}
        held: {type: latch, set: {from: high.greater}}
        times: {type: counter, up: {from: high.less}}
        mix: {type: combine, a: {from: times.count}, b: {from: pad.go}}
  dart: {transform: {position: [4400, 200]}, shape: {circle: 2}, projectile: {}, lifetime: 5}
  keg:
    transform: {position: [3200, 640]}
    shape: {box: [30, 40]}
    destructible: {chunks: 5}
    explosive: {fuse: 0.9, carve: 10}
    drop: {prefab: round, count: 3, chance: 0.7, speed: 200}
  runner:
    transform: {position: [3150, 600]}
    shape: {capsule: [16, 36]}
    body: {}
    subsystems:
      legs: {walker: {type: walker, move: 0.1, jump: {from: bench/gear/timer.rang}}, health: {type: health}}
  team:
    repositories:
      stores: {type: armoury, ammo: 2}
  bench:
    transform: {position: [-400, 400]}
    kit:
      mood: angry
      rival: lamp
      crew: [boulder, tank]
      scores: {a: [1, 2]}
      by_mood: {calm: 0.5}
      grid: [[1, 2], [3, 4]]
      spot: {from: lamp/transform.position}
    subsystems:
      gear:
        tinkerer: {type: tinkerer}
        timer: {type: timer, interval: 0.4}
        spawner: {type: spawner, prefab: round, interval: 0, scatter: [30, 0], spawn: {from: timer.rang}}
        mouse: {type: mouse}
        gun: {type: gun, projectile: round, ammo: 0, armoury: team/stores, spread: 5, aim: 200, fire: true}
      laser:
        beam: {type: cutter, reload: 0.5, aim: 270, fire: true}
      rules:
        referee: {type: referee, hero: /runner, time_limit: 1.5}
  pit:
    transform: {position: [-400, 620]}
    shape: {box: [200, 60]}
    body: {type: static, sensor: true}
    subsystems:
      trap:
        zone: {type: trigger_zone}
        health: {type: health, damage: {from: zone.count}}
  cart:
    transform: {position: [-1200, 630]}
    shape: {box: [70, 20]}
    body: {mass: 6}
    children:
      front: {transform: {position: [25, 16]}, shape: {circle: 14}, body: {}, joint: {b: ..}}
      back: {transform: {position: [-25, 16]}, shape: {circle: 14}, body: {}, joint: {b: ..}}
    subsystems:
      driving:
        route: {type: move_along_route, points: [[-1150, 630], [-1400, 630]], then: loop, wait: 0.2}
        keys: {type: keyboard, buttons: {boost: d}}
        drive: {type: drive, command: {from: route.command}}
        rocket: {type: thruster, fuel: 1, direction: 0, throttle: {from: keys.boost}}
  mill:
    transform: {position: [1600, 300]}
    shape: {box: [100, 10]}
    body: {}
    joint: {}
    subsystems:
      sails: {motor: {type: joint_motor, throttle: 0.5}}
repositories:
  score: {type: tally, total: 3}
  laps: {type: number}
