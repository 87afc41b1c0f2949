# shardkit play examples/tiled_platformer/game.yaml
# The levels are meadow.tmx and castle.tmx. Open them in Tiled; their classes are the prefabs in shared.yaml.
include: meadow.tmx
entities:
  title: {prefab: banner, text: {words: CASTLE GOLD}, lifetime: 3}
