# Projectiles, and a turret that fires them at whatever is tagged `player`.
prefabs:
  cannonball:
    shape: {circle: 6}
    body: {mass: 10}
    sprite: {color: "#2b2f3a"}
  shell:
    shape: {circle: 5}
    body: {mass: 2}
    sprite: {color: "#2b2f3a"}
    explosive: {radius: 55, impulse: 350}
  bomb:
    shape: {circle: 9}
    body: {mass: 3}
    sprite: {color: "#b8483a"}
    explosive: {radius: 110, impulse: 800, carve: 45}
  turret:
    shape: {polygon: [[-30, 16], [-20, -16], [20, -16], [30, 16]]}
    body: {material: metal}
    subsystems:
      cannon: {prefab: battery, gunner: {tag: player}}
      life: {health: {type: health, despawn: true}}

subsystems:
  battery:
    gunner: {type: gunner}
    gun: {type: gun, projectile: shell, barrel: 36, reload: 2, ammo: 99,
          aim: {from: gunner.aim}, fire: {from: gunner.fire}}
