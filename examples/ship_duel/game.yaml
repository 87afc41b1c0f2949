# shardkit play examples/ship_duel/game.yaml
settings: {gravity: [0, 0], damping: 0.5, bounds: [-150, -150, 1430, 870], wrap: true}

prefabs:
  slug:
    shape: {circle: 3}
    body: {mass: 0.5}
    sprite: {color: "#ffe97a"}
    projectile: {carve: 13}
    lifetime: 2.5
  # Each pod works from where it is, for as long as there is hull under it.
  pod:
    shape: {circle: 8}
    sprite: {color: "#ffb347", layer: 1}
    rules: [{when: unmounted, set: {sprite.color: dimgray}, sound: metal}]
  jet:
    prefab: pod
    shape: {box: [20, 12]}
    subsystems: {engine: {jet: {type: thruster, force: 7000, direction: 0}}}
    children:
      flame:
        transform: {position: [-12, 0]}
        emitter: {rate: 120, velocity: [-200, 0], velocity_spread: [30, 20], enabled: {from: ../engine/jet.burning}}
        particles: {draw: discs, lifetime: 0.25, sizes: [8, 2], colors: [white, orange, red], additive: true}
  turret:
    prefab: pod
    rules: [{when: unmounted, set: {sprite.color: dimgray}, add: {guns.value: -1}, sound: metal}]
    subsystems:
      arms:
        eye: {type: gunner, tag: player}
        gun: {type: gun, projectile: slug, speed: 330, reload: 1.6, spread: 6, ammo: 999, barrel: 12,
              aim: {from: eye.aim}, fire: {from: eye.fire}}
  hull:
    shape: {polygon: [[90, 0], [40, -26], [-30, -26], [-50, -46], [-80, -46], [-70, 0], [-80, 46], [-50, 46], [-30, 26], [40, 26]]}
    body: {mass: 60}
    destructible: {material: metal, chunks: 30}

repositories:
  guns: {type: number, value: 3}

entities:
  space:
    transform: {position: [640, 360]}
    background: {color: "#080b1c"}
    camera: {size: [1280, 720]}
    subsystems:
      helm:
        keys: {type: keyboard, buttons: {left: [left, up], right: [right, up], guns: space, beam: x}}
      game:
        left: {type: compare, a: {from: guns.value}, b: 0}
        referee: {type: referee, sweep_wins: false, win: {from: left.equal}, lose: {from: player/destructible.destroyed}}
    rules:
      - {when: won, set: {title/text.words: The raider is disarmed. Press R to play again.}, sound: win}
      - {when: lost, set: {title/text.words: Your ship is a wreck. Press R to play again.}, sound: lose}
  player:
    prefab: hull
    tags: player
    transform: {position: [260, 400]}
    sprite: {color: "#6fa8dc"}
    children:
      port: {prefab: jet, transform: {position: [-72, -34]}, subsystems: {engine: {jet: {throttle: {from: /space/helm/keys.right}}}}}
      starboard: {prefab: jet, transform: {position: [-72, 34]}, subsystems: {engine: {jet: {throttle: {from: /space/helm/keys.left}}}}}
      gun:
        prefab: pod
        subsystems:
          arms:
            gun: {type: gun, projectile: slug, relative: true, speed: 600, inherit: 1, reload: 0.25, ammo: 9999,
                  fire: {from: /space/helm/keys.guns}}
      lens:
        prefab: pod
        transform: {position: [62, 0]}
        subsystems:
          arms: {beam: {type: cutter, relative: true, range: 900, reload: 2, ammo: 99, fire: {from: /space/helm/keys.beam}}}
        children:
          flash:
            transform: {position: [450, 0]}
            emitter: {shape: line, size: [900, 0], rate: 30000, enabled: {from: ../arms/beam.fired}}
            particles: {draw: discs, lifetime: 0.3, sizes: [6, 1], colors: [white, cyan], additive: true}
  raider:
    prefab: hull
    transform: {position: [950, 330], angle: 90}
    sprite: {color: "#c9605a"}
    children:
      bow: {prefab: turret, transform: {position: [50, 0]}}
      port: {prefab: turret, transform: {position: [-58, -30]}}
      starboard: {prefab: turret, transform: {position: [-58, 30]}}
      jet: {prefab: jet, transform: {position: [-72, 0]}, subsystems: {engine: {jet: {throttle: 0.15}}}}
  title:
    text: {words: "Shoot the raider's turrets off.     Arrows: jets     Space: gun     X: beam",
           anchor: bottom, offset: [0, -12], size: 24, color: lightsteelblue}
