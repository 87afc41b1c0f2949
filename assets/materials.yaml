# Tuned for pixels, gravity near 900 and bodies of mass 1 to 10.
materials:
  stone:
    density: 0.005
    friction: 0.8
    elasticity: 0.05
    color: "#9a968e"
    look: stone
    hardness: 4
    repose: 40
    threshold: 9e5
    toughness: 11000
    blast_resistance: 0.4
    tension: [3000, 5000]
    compression: [14000, 24000]
    shear: [6000, 10000]
    contact_time: 0.02
    debris: &rubble
      - &dust {amount: 0.1, speed: 70, drag: 3.5, gravity: 0.03, lifetime: 1.1, lighten: 0.4,
               sizes: [7, 17, 24], alphas: [0.45, 0.22, 0]}
      - &grit {amount: 0.14, speed: 140, lifetime: 0.5, sizes: [2.5]}
  concrete:
    density: 0.0048
    friction: 0.85
    elasticity: 0.05
    color: "#b1b3b0"
    look: concrete
    hardness: 5
    repose: 40
    threshold: 1.4e6
    toughness: 18000
    blast_resistance: 0.5
    tension: [16000, 28000]
    compression: [45000, 80000]
    shear: [14000, 24000]
    contact_time: 0.02
    debris: *rubble
  dirt:
    density: 0.003
    buoyancy: 0.7
    friction: 0.95
    elasticity: 0
    color: "#80593a"
    look: dirt
    hardness: 1
    threshold: 6e5
    toughness: 6000
    blast_resistance: 0.25
    tension: [1000, 2000]
    compression: [8000, 14000]
    shear: [2500, 4500]
    debris:
      - {<<: *dust, lighten: 0.15}
      - {<<: *grit, amount: 0.25, speed: 170, sizes: [3.5]}
  wood:
    density: 0.002
    friction: 0.7
    elasticity: 0.15
    color: "#c2935a"
    look: wood
    hardness: 2
    burn_time: 8
    repose: null
    threshold: 4e5
    toughness: 3000
    blast_resistance: 0.25
    tension: [30000, 50000]
    compression: [40000, 70000]
    shear: [15000, 25000]
    debris:
      - {<<: *dust, amount: 0.03, lifetime: 0.6}
      - {draw: streaks, amount: 0.16, speed: 170, drag: 1, lifetime: 0.55, sizes: [8]}
  glass:
    density: 0.002
    buoyancy: 0.4
    friction: 0.3
    elasticity: 0.1
    color: "#a9dbe6c0"
    look: glass
    hardness: 3
    repose: null
    threshold: 1.5e4
    toughness: 150
    blast_resistance: 0.08
    tension: [8000, 10000]
    compression: [30000, 40000]
    shear: [6000, 8000]
    contact_time: 0.02
    debris:
      - {draw: streaks, amount: 0.2, speed: 130, lifetime: 0.55, sizes: [3], lighten: 0.85}
  ice:
    density: 0.0015
    friction: 0.05
    elasticity: 0.05
    color: "#c4e4f5"
    look: ice
    hardness: 1.5
    repose: 25
    threshold: 6e4
    toughness: 600
    blast_resistance: 0.15
    tension: [2500, 4000]
    compression: [6000, 10000]
    shear: [2000, 3500]
    contact_time: 0.02
    debris:
      - {<<: *dust, amount: 0.05, lighten: 0.9, lifetime: 0.7}
      - {<<: *grit, lighten: 0.7, sizes: [2]}
  metal:
    density: 0.012
    friction: 0.5
    elasticity: 0.2
    color: "#7f8b99"
    look: metal
    hardness: 8
    repose: null
    threshold: 5e6
    toughness: 80000
    blast_resistance: 0.8
    tension: [250000, 500000]
    compression: [250000, 500000]
    shear: [150000, 300000]
    debris:
      - {draw: streaks, amount: 0.35, speed: 280, drag: 1.5, lifetime: 0.4, sizes: [11, 3],
         colors: ["#fff6c8", "#ffb030", "#d04010"]}
