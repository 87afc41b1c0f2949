include: stock
materials:
  marble: {prefab: stone, color: ivory}
entities:
  floor: {prefab: ground, transform: {position: [400, 630]}}
  tower:
    tags: target
    transform: {position: [600, 520]}
    shape: {box: [40, 160]}
    destructible: {material: marble, pattern: bricks, chunks: 24, anchor: bottom, stress: true}
  lamp: {transform: {position: [660, 470]}, shape: {circle: 10}, body: {mass: 2}}
  rod: {joint: {type: pin, a: tower, at: [615, 445], b: lamp}}
  hill:
    transform: {position: [200, 550]}
    shape: {box: [200, 100]}
    destructible: {material: dirt, chunks: 8, anchor: bottom, islands: stay, stress: true}
  hook:
    transform: {position: [330, 520]}
    shape: {circle: 6}
    body: {}
    joint: {type: slide, b: hill, b_at: [240, 505]}
  turret:
    prefab: turret
    transform: {position: [900, 584]}
    subsystems: {cannon: {gunner: {tag: target, hold: true}, gun: {ammo: 7}}}
