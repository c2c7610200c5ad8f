env: {A: a}
prebuilt: fetch
variants:
  g++: &first {env: {A: "{n}", B: b}, build: [make, [cc, -c]]}
  default:
  other: {<<: *first, build: null}
benchmarks:
  - {name: "b{n}", command: x, params: {n: [1, 2]}, env: {B: own}}
