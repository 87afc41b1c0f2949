entities:
  ground:
    transform: {position: [400, 590]}
    shape: {box: [800, 20]}
    body: {type: static, material: dirt}
  drone:
    transform: {position: [400, 560]}
    shape: {box: [60, 16]}
    body: {mass: 1}
    sprite: {color: orangered}
    subsystems:
      flight:
        autopilot: {type: hold_height, height: 250}
        player: {type: keyboard, buttons: {climb: up}}
        rotor: {type: rotor, power: {from: [autopilot.power, player.climb]}}
