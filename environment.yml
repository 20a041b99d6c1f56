name: sinew
channels:
  - conda-forge
dependencies:
  - jolt-physics=5.5
  - jansson
  - assimp
  - glfw
  - epoxy
  - cmocka
  - cmake>=3.25
  - ninja
  - pkg-config
