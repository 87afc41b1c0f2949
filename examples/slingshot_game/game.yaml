# shardkit play examples/slingshot_game/game.yaml
include: shared.yaml
entities:
  title: {prefab: banner, text: {words: GOBLIN SLING}}
  help: {prefab: hint, text: {words: Pull back from the sling with the mouse and let go. Click to start.}}
  hut: {prefab: hut, transform: {position: [820, 640]}}
  start: {rules: [{when: sling/hand/mouse.released, set: {score.value: 0}, level: level_1.yaml}]}
