name: sinew
channels:
  - conda-forge
dependencies:
  - jolt-physics=5.5
  - jansson
  - libpng
  - libjpeg-turbo
  - glfw>=3.4
  - epoxy
  - zlib
  - cmocka
  - cmake>=3.25
  - ninja
  - pkg-config
