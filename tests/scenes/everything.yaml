# Holds some of every kind of state, for the snapshot round trip.
include: two_guns.yaml
materials:
  marble: {prefab: stone, color: ivory}
entities:
  boulder:
    transform: {position: [1000, 100]}
    shape: {circle: 30}
    body: {velocity: [0, 300], angular_velocity: 200}
    destructible: {material: marble, chunks: 10}
    children:
      moss: {transform: {position: [0, -30]}, shape: {circle: 4}}
