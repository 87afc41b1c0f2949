# A cart that waits for a driver, one that the arrow keys drive, and a car on springs.
prefabs:
  wheel:
    shape: {circle: 13}
    body: {mass: 1.5, friction: 1.4}
    sprite: {color: "#3a3f4b"}
    joint: {b: ..}
  cart:
    shape: {box: [76, 20]}
    body: {material: wood, mass: 6}
    children:
      front: {prefab: wheel, transform: {position: [27, 14]}}
      back: {prefab: wheel, transform: {position: [-27, 14]}}
    subsystems:
      driving:
        drive: {type: drive}
  buggy:
    prefab: cart
    tags: player
    subsystems:
      driving:
        keys: {type: keyboard, axes: {throttle: [left, right]}}
        drive: {command: {throttle: {from: keys.throttle}}}
  car_wheel:
    shape: {circle: 14}
    body: {mass: 1.5, friction: 1.4}
    sprite: {color: "#2b2f3a", layer: 1}
    joint: {type: wheel, b: .., stiffness: 600, damping: 40, travel: 12}
    children:
      hub: {shape: {box: [16, 5]}, sprite: {color: "#aab2c0", layer: 2}}
  car:
    tags: car
    shape: {polygon: [[-52, 10], [-52, -8], [-34, -10], [-24, -26], [12, -26], [26, -10], [52, -5], [52, 10]]}
    body: {mass: 8, friction: 0.4}
    sprite: {color: "#c8553d"}
    children:
      front: {prefab: car_wheel, transform: {position: [34, 22]}}
      back: {prefab: car_wheel, transform: {position: [-34, 22]}}
      window:
        shape: {polygon: [[-28, -11], [-21, -22], [10, -22], [20, -11]]}
        sprite: {color: "#bfe3f0", layer: 1}
    subsystems:
      driving:
        drive: {type: drive, top_speed: 450}
