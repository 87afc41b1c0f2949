# A chimney to fell between two rows of houses. The whole level is rules.
include: kit.yaml
repositories:
  charges: {type: number, value: 3}
  broken: {type: flag}
  cleared: {type: flag}
  failed: {type: flag}
materials:
  brick: {prefab: stone, color: "#b5624d", tension: [900, 1400]}
prefabs:
  charge:
    shape: {box: [12, 18]}
    sprite: {color: "#f2b84b", layer: 5}
    children: {band: {shape: {box: [12, 5]}, sprite: {color: "#c8473f", layer: 6}}}
    explosive: {radius: 40, damage: 0, impulse: 0, carve: 25}
    rules:
      - {when: /hand/fuse/lit.on, set: {explosive.fuse: 0}, shake: 5}
      - {when: /hand/fuse/lit.on, after: 0.05, explode: {radius: 40, damage: 1.2, impulse: 120}}
      - {when: /hand/fuse/mouse.right, add: {/charges.value: 1}, despawn: .}
entities:
  rules:
    prefab: judge
    subsystems:
      game:
        referee:
          title: The Chimney
          goal: Click to place charges; space fires them, once. It must fall, and miss the houses.
          hero: null
          targets: nothing
          piece_points: 0
          win: {from: /cleared.value}
          lose: {from: /failed.value}
  hand:
    transform: {position: {from: fuse/mouse.position}}
    subsystems:
      fuse:
        mouse: {type: mouse}
        keys: {type: keyboard, buttons: {fire: space}}
        unused: {type: compare, a: {from: /charges.value}, b: 3}
        ready: {type: combine, a: {from: keys.fire}, b: {from: unused.less}}
        lit: {type: latch, set: {from: ready.both}}
    rules:
      - {when: fuse/mouse.clicked, only_if: charges.value, unless: fuse/lit.on, spawn: charge,
         add: {charges.value: -1}, sound: click}
      - {when: sky/watch/felled.both, unless: failed.value, set: {cleared.value: true},
         add: {match.score: {from: charges.value, scale: 500, offset: 1000}}}
      - {when: fuse/lit.on, after: 10, set: {failed.value: true}}
  ground: {prefab: land, shape: {polygon: [[-900, 620], [2400, 620], [2400, 1400], [-900, 1400]]}}
  grass: {prefab: turf, shape: {polygon: [[-900, 620], [2400, 620], [2400, 626], [-900, 626]]}}
  chimney:
    transform: {position: [800, 620]}
    shape: {polygon: [[-30, 0], [-19, -470], [-25, -476], [-25, -492], [25, -492], [25, -476], [19, -470], [30, 0]]}
    destructible: {material: brick, pattern: bricks, chunks: 84, anchor: bottom, stress: true, destroyed_at: 0.45,
                   rubble: {stress: true, shards: 450}}
    rules:
      - {when: split, shake: 3}
      - {when: destroyed, after: 5, set: {broken.value: true}}
  sky:
    transform: {position: [640, 150]}
    shape: {box: [1280, 400]}
    body: {type: static, sensor: true}
    subsystems:
      watch:
        zone: {type: trigger_zone}
        empty: {type: compare, a: {from: zone.count}, b: 0}
        felled: {type: combine, a: {from: empty.equal}, b: {from: /broken.value}}
  west: {prefab: house, transform: {position: [110, 620]}, repeat: {count: 3, step: [110, 0]}}
  east: {prefab: house, transform: {position: [1000, 620]}, repeat: {count: 3, step: [110, 0]}}
  stock:
    transform: {position: [1060, 300]}
    text: {words: "Charges left: {}", value: {from: charges.value}, size: 36, color: "#f2b84b"}
    children:
      hint: {text: {words: A right click takes them back., size: 21, offset: [0, 34], color: "#f6ecd9"}}
    rules: [{when: hand/fuse/lit.on, despawn: .}]
  advice:
    transform: {position: [420, 300]}
    text: {words: 'It falls toward the side that you notch, and it is longer than the yard.', size: 24, color: "#f6ecd9"}
    rules: [{when: hand/fuse/lit.on, despawn: .}]
