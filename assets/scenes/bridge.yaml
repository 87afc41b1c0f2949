# A bridge that carries a convoy until it is weakened.
include: kit.yaml
prefabs:
  armoured_truck:
    prefab: truck
    subsystems:
      life:
        fallen: {type: trigger_zone, tag: gorge}
        health: {maximum: 0.5, blast_harm: 0, safe_speed: 450, damage: {from: fallen.count}}
      driving:
        route: {type: move_along_route, points: [[-200, 0]]}
entities:
  rules:
    prefab: judge
    subsystems:
      game:
        referee:
          title: The Convoy
          goal: The trucks are armoured. Shoot out the piers, and let their weight do the rest.
          patience: null
          time_limit: 60
          lose: {from: /border/goal/zone.occupied}
  tank:
    prefab: tank
    transform: {position: [160, 596]}
    subsystems: {cannon: {gun: {ammo: 3}}, mortar: {gun: {ammo: 1}}, beam: {gun: {ammo: 1}}}
  border:
    prefab: flag
    transform: {position: [250, 235]}
    subsystems: {goal: {zone: {tag: target}}}
  ground:
    prefab: land
    shape:
      polygon: [[-900, 280], [340, 280], [338, 288], [322, 316], [250, 350], [130, 390], [64, 470], [40, 620],
                [1080, 620], [1090, 500], [1050, 390], [1018, 316], [1002, 288], [1000, 280], [2400, 280],
                [2400, 1400], [-900, 1400]]
  grass: {prefab: turf, shape: {polygon: [[40, 620], [1080, 620], [1080, 626], [40, 626]]}}
  near_grass: {prefab: turf, shape: {polygon: [[-900, 280], [340, 280], [340, 286], [-900, 286]]}}
  far_grass: {prefab: turf, shape: {polygon: [[1000, 280], [2400, 280], [2400, 286], [1000, 286]]}}
  bridge:
    prefab: building
    transform: {position: [670, 280]}
    shape:
      polygon: [[-330, 0], [330, 0], [330, 24], [134, 24], [119, 44], [119, 340], [101, 340], [101, 44], [86, 24],
                [-86, 24], [-101, 44], [-101, 340], [-119, 340], [-119, 44], [-134, 24], [-330, 24]]
    body: {categories: {except: [4]}}  # which spares the gorge from sensing its rubble
    destructible: {material: wood, pattern: bricks, chunks: 90, anchor: [left, right, bottom], holds: 85,
                   anchor_to: world, rubble: {stress: true, shards: 150}}
  gorge: {tags: gorge, transform: {position: [640, 550]}, shape: {box: [1000, 140]}, body: {type: static, sensor: true, mask: [4]}}
  stores: {prefab: crate, transform: {position: [960, 602]}, repeat: {count: [2, 2], step: [38, -36], taper: 1}}
  truck_1: {prefab: armoured_truck, transform: {position: [1220, 256]}}
  truck_2: {prefab: armoured_truck, transform: {position: [1325, 256]}}
  truck_3: {prefab: armoured_truck, transform: {position: [1430, 256]}}
  tip: {prefab: tip, transform: {position: [660, 470]}, text: {words: Shoot the piers.}}
