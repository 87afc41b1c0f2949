include: shared.yaml
entities:
  level: {prefab: level, text: {words: "1. The huts"}}
  next: {rules: [{when: won, after: 2.5, add: {score.value: {from: match.score}}, level: level_2.yaml}]}
  hut: {prefab: hut, transform: {position: [820, 640]}}
  greenhouse: {prefab: greenhouse, transform: {position: [970, 640]}}
