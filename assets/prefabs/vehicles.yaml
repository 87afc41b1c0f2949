# A cart that waits for a driver, and one that the arrow keys drive.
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
