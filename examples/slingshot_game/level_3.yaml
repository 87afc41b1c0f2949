include: shared.yaml
prefabs:
  ending:
    prefab: banner
    text: {words: The valley is free!}
    rules: [{when: sling/hand/mouse.released, level: game.yaml}]
    children:
      hint: {prefab: hint, text: {words: "You scored {}. Click to play again.", value: {from: score.value}}}
entities:
  level: {prefab: level, text: {words: "3. The fort"}}
  next: {rules: [{when: won, after: 2.5, add: {score.value: {from: match.score}}, spawn: ending, despawn: level}]}
  wall:
    transform: {position: [700, 530]}
    shape: {box: [44, 220]}
    destructible: {material: stone, pattern: bricks, chunks: 24, anchor: bottom}
  barracks: {prefab: hut, transform: {position: [830, 640]}}
  keg: {prefab: keg, transform: {position: [940, 620]}}
  keep: {prefab: hut, transform: {position: [1050, 640]}}
  lookout: {prefab: greenhouse, transform: {position: [1050, 522]}}
  king: {prefab: goblin, transform: {position: [1050, 386]}}
