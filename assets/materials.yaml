# Tuned for pixels, gravity near 900 and bodies of mass 1 to 10.
materials:
  glass: {density: 0.002, friction: 0.3, elasticity: 0.1, color: "#a9dbe6c0",
          threshold: 1.5e4, toughness: 150, blast_resistance: 0.08}
  ice: {density: 0.0015, friction: 0.05, elasticity: 0.05, color: "#c4e4f5",
        threshold: 6e4, toughness: 600, blast_resistance: 0.15}
  dirt: {density: 0.003, friction: 0.95, elasticity: 0, color: "#80593a",
         threshold: 6e5, toughness: 6000, blast_resistance: 0.25}
  wood: {density: 0.002, friction: 0.7, elasticity: 0.15, color: "#c2935a",
         threshold: 4e5, toughness: 3000, blast_resistance: 0.25}
  stone: {density: 0.005, friction: 0.8, elasticity: 0.05, color: "#9a968e",
          threshold: 9e5, toughness: 11000, blast_resistance: 0.4}
  concrete: {density: 0.0048, friction: 0.85, elasticity: 0.05, color: "#b1b3b0",
             threshold: 1.4e6, toughness: 22000, blast_resistance: 0.5}
  metal: {density: 0.012, friction: 0.5, elasticity: 0.2, color: "#7f8b99",
          threshold: 5e6, toughness: 80000, blast_resistance: 0.8}
