# shardkit play examples/planet/game.yaml
include: [props]
settings: {gravity: [0, 0], bounds: [-3000, -3000, 3000, 3000]}

materials:
  dirt: {top: {color: "#5da845", width: 7}}

prefabs:
  charge:
    shape: {circle: 4}
    body: {mass: 0.5}
    sprite: {color: "#ffe97a"}
    explosive: {radius: 40, damage: 0, impulse: 60, carve: 30}
    lifetime: 8
  tower:
    children:
      wall:
        prefab: wall
        transform: {position: [0, -268]}
        shape: {box: [36, 110]}
        destructible: {chunks: 24}

entities:
  space:
    background: {color: "#0a0e20"}
    camera: {size: [1280, 760]}
    text: {words: "Arrows walk, space jumps, and a click mines.", anchor: top, offset: [0, 16]}
  planet:
    shape: {circle: 215}
    destructible: {material: dirt, anchor: {circle: 30}, islands: crumble, rubble: {shards: 30}}
    attractor: {strength: 700}
    force_zone: {gravity: true}
  east_tower: {prefab: tower, transform: {angle: 50}}
  west_tower: {prefab: tower, transform: {angle: -100}}
  crate: {prefab: crate, transform: {position: [-130, -230]}}
  moon:
    transform: {position: [0, 360]}
    shape: {circle: 10}
    body: {material: ice, gravity_scale: 0.2, velocity: [224, 0]}
  miner:
    transform: {position: [0, -240]}
    shape: {capsule: [18, 34]}
    body: {}
    sprite: {color: "#f2e6c8"}
    subsystems:
      player:
        keys: {type: keyboard, axes: {move: [left, right]}, buttons: {jump: space}}
        legs: {type: walker, move: {from: keys.move}, jump: {from: keys.jump}}
        mouse: {type: mouse}
        gun: {type: gun, projectile: charge, speed: 500, reload: 0.25, ammo: 9999, aim: {from: mouse.aim},
              fire: {from: mouse.left}}
