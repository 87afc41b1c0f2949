include: stock
repositories: {coins: {type: number}, open: {type: flag}, bell: {type: flag}}
materials:
  turf: {prefab: dirt, top: {color: forestgreen}, rim: {color: tan}}
entities:
  sky: {background: {color: midnightblue}}
  land:
    transform: {position: [300, 350]}
    shape: {box: [600, 100]}
    destructible: {material: turf, chunks: 20, anchor: bottom, islands: crumble, back_wall: 0.5}
  hero:
    tags: player
    transform: {position: [60, 279]}
    shape: {capsule: [20, 40]}
    body: {mass: 2}
    camera: {size: [640, 400]}
    subsystems: {legs: {walker: {type: walker}, health: {type: health}}}
  lift:
    transform: {position: [150, 220]}
    shape: {box: [60, 8]}
    body: {one_way: true}
    mover: {path: [[0, -60], [40, -60]], speed: 50, wait: 0.2}
  lamp:
    transform: {position: [250, 120]}
    sprite: {image: sheet.png}
    animation: {size: [8, 8], clips: {glow: {frames: [0, 1, 2], rate: 5}}, clip: glow}
    lifetime: 9
  vault:
    children:
      chest:
        rules:
          - {when: start, add: {coins.value: 1}}
          - {when: open.value, once: true, add: {coins.value: 10}}
          - {when: bell.value, add: {coins.value: 100}}
          - {when: start, after: 1.5, add: {coins.value: 1000}, despawn: door}
      door: {transform: {position: [500, 270]}, shape: {box: [10, 60]}, body: {type: static}}
  counter:
    text: {words: "Coins: {}", value: {from: coins.value}, anchor: topleft}
    bar: {value: {from: coins.value}, maximum: 2000, anchor: topright}
