include: shared.yaml
entities:
  help: {prefab: again}
  title: {prefab: banner, text: {words: "The gold is yours, and {} coins!", value: {from: coins.value}, size: 18}}
  view: {background: {color: "#8fd0f5"}, camera: {size: [320, 180]}}
  hills: {shape: {box: [512, 240]}, sprite: {image: hills.png, tile: true, pixel_art: true, layer: -2}}
  grass: {transform: {position: [0, 82]}, shape: {box: [512, 16]}, body: {type: static},
          sprite: {image: tiles.png, region: [0, 0, 16, 16], tile: true, pixel_art: true}}
  hero: {prefab: hero, remove: [camera], transform: {position: [-24, 66]}}
  chest:
    transform: {position: [0, 66]}
    sprite: {image: tiles.png, region: [112, 16, 16, 16], pixel_art: true}
    emitter: {rate: 40, velocity: [0, -220], velocity_spread: [40, 30]}
    particles: {draw: squares, lifetime: 0.65, sizes: [3, 2], colors: [gold, white, orange], pick_color: true}
