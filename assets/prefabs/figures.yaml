# A limp figure, about 100 pixels tall. Its position is that of its chest.
prefabs:
  limb:
    shape: {capsule: [8, 24]}
    body: {mass: 1, friction: 0.8, group: own}
    sprite: {color: "#e0b089"}
    joint: {b: .., motor_torque: 1000}  # A motor at rest is the joint's friction.
  ragdoll:
    tags: ragdoll
    shape: {capsule: [18, 38]}
    body: {mass: 2, friction: 0.8, group: own}
    sprite: {color: "#3f7cac", layer: 1}
    children:
      head:
        prefab: limb
        transform: {position: [0, -27]}
        shape: {circle: 9}
        body: {mass: 1.2}
        sprite: {layer: 2}
        joint: {at: [0, -18], limits: [-35, 35]}
      left_arm:
        prefab: limb
        transform: {position: [-13, -5], angle: 20}
        sprite: {color: "#35688f"}
        joint: {at: [-10, -13], limits: [-90, 150]}
        children:
          forearm: {prefab: limb, transform: {position: [0, 17]}, joint: {at: [0, 8], limits: [-130, 0]}}
      right_arm:
        prefab: limb
        transform: {position: [13, -5], angle: -20}
        sprite: {color: "#35688f", layer: 2}
        joint: {at: [10, -13], limits: [-150, 90]}
        children:
          forearm:
            prefab: limb
            transform: {position: [0, 17]}
            sprite: {layer: 2}
            joint: {at: [0, 8], limits: [-130, 0]}
      left_leg:
        prefab: limb
        transform: {position: [-5, 24], angle: 4}
        shape: {capsule: [10, 30]}
        body: {mass: 1.2}
        sprite: {color: "#3a3f4b"}
        joint: {at: [-4, 14], limits: [-100, 30]}
        children:
          shin:
            prefab: limb
            transform: {position: [0, 21], angle: 3}
            shape: {capsule: [9, 28]}
            sprite: {color: "#3a3f4b"}
            joint: {at: [0, 11], limits: [0, 130]}
      right_leg:
        prefab: limb
        transform: {position: [5, 24], angle: -8}
        shape: {capsule: [10, 30]}
        body: {mass: 1.2}
        sprite: {color: "#4a5060"}
        joint: {at: [4, 14], limits: [-100, 30]}
        children:
          shin:
            prefab: limb
            transform: {position: [0, 21], angle: 12}
            shape: {capsule: [9, 28]}
            sprite: {color: "#4a5060"}
            joint: {at: [0, 11], limits: [0, 130]}
