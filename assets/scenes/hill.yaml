# A hill to tunnel through.
include: kit.yaml
prefabs:
  borer: {prefab: shell, explosive: {radius: 24, damage: 0.6, impulse: 100, carve: 50, scorch: 66}}
  digger: {prefab: bomb, explosive: {damage: 0.7, carve: 70, scorch: 92}}
entities:
  rules:
    prefab: judge
    subsystems:
      game:
        referee:
          title: The Hill
          goal: Too steep to climb. Your borers dig, so tunnel through to the flag.
          sweep_wins: false
          patience: 20
          time_limit: 150
          win: {from: /flag/goal/zone.occupied}
  tank:
    prefab: tank
    transform: {position: [150, 596]}
    subsystems: {cannon: {gun: {projectile: borer, ammo: 18}}, mortar: {gun: {projectile: digger}}}
  ground: {prefab: land, shape: {polygon: [[-900, 620], [2400, 620], [2400, 1400], [-900, 1400]]}}
  grass: {prefab: turf, shape: {polygon: [[-900, 620], [2400, 620], [2400, 626], [-900, 626]]}}
  hill:
    transform: {position: [660, 620]}
    shape:
      polygon: [[-230, 0], [-224, -70], [-200, -150], [-168, -196], [-140, -262], [-96, -306], [-50, -322],
                [30, -322], [70, -296], [118, -270], [150, -205], [196, -150], [222, -66], [230, 0]]
    destructible: {material: dirt, chunks: 30, anchor: [bottom, {box: [400, 150], at: [0, -250]}], strength: 40,
                   anchor_to: world, islands: stay, back_wall: 0.5, rubble: {lifetime: 1.5, shards: 150}}
  lookout: {prefab: turret, transform: {position: [640, 286]}, subsystems: {cannon: {gunner: {high_arc: true}, gun: {speed: 700}}}}
  patrol:
    prefab: truck
    transform: {position: [1180, 596]}
    remove: children.load
    children:
      barrel: {prefab: barrel, transform: {position: [20, -10], angle: -120}}
      ring: {shape: {circle: 11}, transform: {position: [20, -8]}, sprite: {color: "#7d3536", layer: 2}}
    subsystems:
      cannon: {prefab: battery, gunner: {high_arc: true}, gun: {speed: 1080, reload: 4, mount: [20, -10]}}
      driving:
        route: {type: move_along_route, points: [[1110, 0], [1210, 0]], then: loop, wait: 1}
  flag: {prefab: flag, transform: {position: [990, 575]}}
  tip: {prefab: tip, transform: {position: [310, 510]}, text: {words: 'Aim low, and stand back.'}}
