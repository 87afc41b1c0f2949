prefabs:
  jet:
    emitter: {system: sparks, shape: line, size: [24, 0], rate: 10000,
              velocity: [0, -760], velocity_spread: [35, 50]}

entities:
  ground:
    transform: {position: [500, 660]}
    floor: {}
  whirlwind:
    transform: {position: {from: hand/mouse.position}}
    vortex: {strength: 4000, radius: 140}
    subsystems:
      hand: {mouse: {type: mouse}}
  air:
    turbulence: {strength: 220}

  sparks:
    particles:
      lifetime: 2.8
      lifetime_spread: 0.3
      colors: ["#fff2c0", "#ffa030", "#e03820", "#501030"]
      color_spread: 0.25
      alphas: [1, 1, 0]
      additive: true
      forces: [ground, whirlwind, air]
  left: {prefab: jet, transform: {position: [440, 655], angle: -13}}
  middle: {prefab: jet, transform: {position: [500, 655]}, emitter: {rate: 15000, velocity: [0, -960]}}
  right: {prefab: jet, transform: {position: [560, 655], angle: 13}}

  smoke:
    transform: {position: [500, 650]}
    emitter: {shape: box, size: [160, 10], rate: 40, velocity: [0, -50], velocity_spread: [15, 10]}
    particles: {draw: discs, lifetime: 3, sizes: [20, 90], alphas: [0, 0.06, 0], colors: gray60,
                gravity: -0.02, layer: 5, forces: [whirlwind, air]}
