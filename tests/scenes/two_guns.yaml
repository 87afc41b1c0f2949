settings: {seed: 11}
prefabs:
  round: {shape: {circle: 6}, body: {mass: 8}, sprite: {color: black}}
subsystems:
  turret:
    gunner: {type: gunner, target: wall}
    gun: {type: gun, projectile: round, speed: 1400, aim: {from: gunner.aim}, fire: {from: gunner.fire}}
entities:
  floor: {transform: {position: [600, 690]}, shape: {box: [6000, 60]}, body: {type: static}}
  wall:
    transform: {position: [800, 520]}
    shape: {box: [50, 280]}
    destructible: {material: stone, pattern: bricks, chunks: 70, anchor: bottom}
  lamp: {transform: {position: [860, 450]}, shape: {circle: 10}, body: {mass: 2}, sprite: {color: gold}}
  rod: {joint: {type: pin, a: wall, at: [820, 390], b: lamp}}
  tank:
    transform: {position: [150, 640]}
    shape: {box: [90, 40]}
    body: {type: static}
    subsystems:
      left_gun: {prefab: turret, gun: {reload: 0.5, ammo: 10}}
      right_gun: {prefab: turret, gun: {reload: 0.75, ammo: 3}}
