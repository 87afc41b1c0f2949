# The player lays planks over a ravine, and then a convoy tries them.
include: kit.yaml
settings: {substeps: 4}
repositories:
  planks: {type: number, value: 14}
  load: {type: number}
  sent: {type: flag}
  crossed: {type: flag}
  failed: {type: flag}
prefabs:
  sketch: {tags: sketch, sprite: {color: "#f6ecd940", layer: -2}}
  road:
    tags: built
    body: {group: 9, categories: [6], mass: 3, friction: 1}
    destructible: {material: wood, pattern: splinters, chunks: 8, stress: true, rubble: {tags: built}}
  brace: {prefab: road, body: {categories: [5], mass: 2}, sprite: {color: "#8d5f3c", layer: -1}}
  bolt: {tags: built, joint: {motor_torque: 2e5}}  # stiff enough to hold one plank out
  bank: {prefab: land, body: {group: 9}}
  lorry:
    prefab: truck
    tags: convoy
    body: {mass: 15, mask: {except: [5]}}
    sprite: {color: "#3fa7a0"}
    children:
      front: {body: {mask: {except: [5]}}}
      back: {body: {mask: {except: [5]}}}
      load: {sprite: {color: "#f6ecd9"}}
    rules: [{when: died, set: {/failed.value: true}}]
    subsystems:
      driving:
        drive: {top_speed: 150}
        route: {type: move_along_route, points: [[-600, 0]]}
entities:
  rules:
    prefab: judge
    subsystems:
      game:
        referee:
          title: The Ravine
          goal: Drag between the dots to lay planks. Space sends three lorries over your bridge.
          hero: null
          targets: nothing
          piece_points: 0
          win: {from: /crossed.value}
          lose: {from: /failed.value}
  depot:
    transform: {position: [1330, 356]}
    rules:
      - {when: sent.value, spawn: lorry}
      - {when: sent.value, after: 1.6, spawn: lorry}
      - {when: sent.value, after: 3.2, spawn: lorry}
      - {when: sent.value, after: 25, set: {failed.value: true}}
  flag:
    prefab: flag
    transform: {position: [330, 335]}
    subsystems: {goal: {zone: {tag: convoy}, arrivals: {type: counter, up: {from: zone.entered}, goal: 3}}}
    rules:
      - {when: goal/arrivals.reached, set: {crossed.value: true},
         add: {match.score: {from: planks.value, scale: 500, offset: 1000}}}
  near_bank:
    prefab: bank
    shape: {polygon: [[-900, 380], [430, 380], [434, 450], [434, 530], [470, 640], [500, 1400], [-900, 1400]]}
  far_bank:
    prefab: bank
    shape: {polygon: [[850, 380], [2400, 380], [2400, 1400], [780, 1400], [812, 650], [846, 530], [846, 450]]}
  near_grass: {prefab: turf, shape: {polygon: [[-900, 380], [430, 380], [430, 386], [-900, 386]]}}
  far_grass: {prefab: turf, shape: {polygon: [[850, 380], [2400, 380], [2400, 386], [850, 386]]}}
  river:
    shape: {polygon: [[440, 640], [840, 640], [840, 1400], [440, 1400]]}
    body: {type: static, sensor: true}
    sprite: {color: "#3f7f96", layer: -1}
    rules: [{when: touched, by: convoy, set: {failed.value: true}, shake: 5}]
  stock:
    transform: {position: [220, 470]}
    text: {words: "Planks left: {}", value: {from: planks.value}, size: 36, color: "#f2b84b"}
  gauge:
    transform: {position: [1060, 470]}
    text: {words: "Load now: {}%", value: {from: load.value, scale: 100}, size: 30, color: "#f6ecd9"}
    bar: {value: {from: load.value}, size: [240, 14], offset: [0, 30], color: "#f2b84b"}
  advice:
    transform: {position: [640, 185]}
    text: {words: Start from a gold dot. Triangles are strong. A right click takes a plank back., size: 24,
           color: "#f6ecd9"}
    rules: [{when: sent.value, despawn: .}]
