include: shared.yaml
entities:
  level: {prefab: level, text: {words: "2. The tower"}}
  next: {rules: [{when: won, after: 2.5, add: {score.value: {from: match.score}}, level: level_3.yaml}]}
  cellar: {prefab: hut, transform: {position: [930, 640]}}
  hall: {prefab: greenhouse, transform: {position: [930, 522]}}
  attic: {prefab: hut, transform: {position: [930, 404]}}
  mound:
    prefab: land
    transform: {position: [700, 640]}
    shape: {polygon: [[-130, 0], [-85, -55], [-40, -90], [20, -100], [70, -65], [120, 0]]}
