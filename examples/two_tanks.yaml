# Red is the authority's tank. Nothing is linked to blue's ports, so that a mirror can have them.
settings: {bounds: [-200, -2000, 1400, 900], max_pieces: 300}
prefabs:
  wheel: {shape: {circle: 13}, body: {mass: 3, friction: 1.6}, sprite: {color: "#2c3046"}, joint: {b: ..}}
  shot: {shape: {circle: 5}, body: {mass: 2}, sprite: {color: black}, explosive: {radius: 55, carve: 26}}
  player:
    shape: {polygon: [[-38, 8], [-38, -8], [-18, -10], [-12, -24], [12, -24], [18, -10], [38, -8], [38, 8]]}
    body: {mass: 30}
    children:
      front: {prefab: wheel, transform: {position: [26, 12]}}
      back: {prefab: wheel, transform: {position: [-26, 12]}}
      barrel:
        transform: {position: [0, -17]}
        shape: {polygon: [[0, -3], [40, -3], [40, 3], [0, 3]]}
        sprite: {color: "#2c3046", layer: -1}
    subsystems:
      crew:
        drive: {type: drive, top_speed: 160, gears: 1, parks: true}
        gunner: {type: gunner}
        gun: {type: gun, projectile: shot, ammo: 99, mount: [0, -17], barrel: 40, turns: barrel, aim: {from: gunner.aim}}
entities:
  ground: {transform: {position: [600, 900]}, shape: {box: [3000, 560]}, body: {type: static}}
  soil:
    transform: {position: [600, 570]}
    shape: {box: [1200, 100]}
    destructible: {material: dirt, anchor: bottom, islands: stay}
  tower:
    transform: {position: [600, 370]}
    shape: {box: [90, 300]}
    destructible: {material: stone, pattern: bricks, chunks: 110, anchor: bottom, stress: true}
  red: {prefab: player, transform: {position: [150, 495]}, sprite: {color: firebrick}}
  blue: {prefab: player, transform: {position: [1050, 495]}, sprite: {color: royalblue}}
