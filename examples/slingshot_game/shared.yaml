# What the title screen and every level have in common.
settings: {bounds: [-200, -2000, 1500, 900], keep: [score]}

repositories:
  score: {type: number}  # from the levels that have been won

materials:
  turf: {prefab: dirt, top: {color: "#63b043", width: 14}}
  wood: {threshold: 150000, toughness: 2000}

prefabs:
  land: {destructible: {material: turf, chunks: 1, anchor: bottom, threshold: .inf, strength: 1000}}
  stone:
    tags: stone
    shape: {circle: 13}
    body: {mass: 9, friction: 0.8, elasticity: 0.25}
    sprite: {color: "#c93a32"}
    lifetime: 5
    emitter: {rate: 30}
    particles: {draw: discs, gravity: 0, lifetime: 1, sizes: [6, 2], alphas: [0.8, 0]}
  post: {shape: {box: [18, 100]}, destructible: {material: wood, pattern: splinters, chunks: 7, rubble: {lifetime: 6}}}
  beam: {prefab: post, shape: {box: [130, 18]}}
  pane: {prefab: post, destructible: {material: glass, pattern: voronoi, chunks: 12}}
  keg:
    shape: {polygon: [[-13, -20], [13, -20], [18, -7], [18, 7], [13, 20], [-13, 20], [-18, 7], [-18, -7]]}
    sprite: {color: "#d0452f"}
    destructible: {chunks: 6, break_speed: 150, rubble: {lifetime: 3}}
    explosive: {radius: 170, impulse: 900}
    children: {label: {text: {words: TNT, size: 16}}}
  eye:
    shape: {circle: 6}
    sprite: {color: white, layer: 1}
    children: {pupil: {transform: {position: [-2, 0]}, shape: {circle: 3}, sprite: {color: black, layer: 2}}}
  puff:
    lifetime: 1
    emitter: {burst: 30, velocity_spread: [80, 80]}
    particles: {draw: puffs, gravity: 0, lifetime: 0.6, sizes: [14, 30], alphas: [1, 0], colors: [palegreen]}
  goblin:
    tags: target
    shape: {polygon: [[-15, 18], [-19, 0], [-16, -11], [-22, -24], [-8, -17], [8, -17], [22, -24], [16, -11], [19, 0], [15, 18]]}
    body: {mass: 2}
    sprite: {color: "#6cc52e"}
    subsystems: {life: {health: {type: health, despawn: true, safe_speed: 130, blast_harm: 400}}}
    rules: [{when: died, spawn: puff, sound: coin}]
    children:
      eyes: {prefab: eye, transform: {position: [-7, -4]}, repeat: {count: 2, step: [14, 0]}}
      mouth: {transform: {position: [0, 9]}, shape: {box: [14, 3]}, sprite: {color: darkgreen, layer: 1}}
  # Two posts, a roof and a goblin, placed by the middle of the floor. It is 118 high.
  hut:
    children:
      left: {prefab: post, transform: {position: [-50, -50]}}
      right: {prefab: post, transform: {position: [50, -50]}}
      roof: {prefab: beam, transform: {position: [0, -109]}}
      goblin: {prefab: goblin, transform: {position: [0, -18]}}
  greenhouse: {prefab: hut, children: {left: {prefab: pane}, right: {prefab: pane}}}
  cloud: {shape: {circle: 30}, sprite: {color: "#f4faff", layer: -8}, repeat: {count: [3, 2], step: [40, -22], taper: 1}}
  banner: {text: {anchor: center, offset: [0, -170], size: 72, color: gold}}
  cleared: {prefab: banner, text: {words: Cleared!}, lifetime: 2.4}
  hint: {text: {anchor: center, offset: [0, -100], size: 32}}
  failed: {prefab: banner, text: {words: Out of stones. Try again!, color: white}}

  sling:
    transform: {position: [220, 500]}
    sights: {seconds: 0.5, visible: {from: hand/mouse.left}}
    subsystems:
      hand:
        mouse: {type: mouse}
        gun: {type: gun, projectile: stone, speed: 1150, ammo: 3, reload: 0.5, fire: {from: mouse.released},
              aim: {from: mouse.aim, offset: 180}, power: {from: mouse.distance, scale: 0.00625}}
    children:
      fork:
        shape: {polygon: [[-7, 140], [-7, 60], [-28, 26], [-30, -8], [-19, -8], [-17, 22], [0, 46], [17, 22],
                          [19, -8], [30, -8], [28, 26], [7, 60], [7, 140]]}
        sprite: {color: "#7a4a22", layer: -1}
      pouch:
        transform: {position: {from: ../hand/mouse.position, offset: [-220, -500]}}
        shape: {circle: 13}
        body: {type: static, sensor: true}
        sprite: {color: "#c93a32", layer: 3, visible: {from: ../hand/mouse.left}}
      band1: &band
        joint: {type: slide, a: pouch, b_at: [-24, -2], length: 1}
        sprite: {color: "#3b2412", visible: {from: ../hand/mouse.left}}
      band2: {<<: *band, joint: {type: slide, a: pouch, b_at: [24, -2], length: 1}}
  level:
    text: {anchor: top, offset: [0, 16], size: 32}
    subsystems:
      game:
        referee: {type: referee, hero: sling, patience: 6, round_points: 500}
        total: {type: combine, a: {from: score.value}, b: {from: match.score}}
    rules:
      - {when: won, spawn: cleared, sound: win}
      - {when: lost, spawn: failed, sound: lose}
      - {when: lost, after: 2, restart: true}
    children:
      points: {text: {words: "Score {}", value: {from: game/total.sum}, anchor: topright, offset: [-20, 16], size: 32}}
      stones: {text: {words: "Stones {}", value: {from: sling/hand/weapon.ammo}, anchor: topleft, offset: [20, 16], size: 32}}

entities:
  sky: {transform: {position: [640, 360]}, background: {color: "#86c8f0"}, camera: {size: [1280, 720]}}
  sun: {transform: {position: [1130, 150]}, shape: {circle: 48}, sprite: {color: "#fff0a0", layer: -9}}
  cloud1: {prefab: cloud, transform: {position: [170, 190]}}
  cloud2: {prefab: cloud, transform: {position: [980, 200]}}
  hills: {transform: {position: [60, 900]}, shape: {circle: 420}, sprite: {color: "#9fd3b4", layer: -7}, repeat: {count: 4, step: [430, -14]}}
  ground: {prefab: land, transform: {position: [640, 740]}, shape: {box: [1800, 200]}}
  sling: {prefab: sling}
