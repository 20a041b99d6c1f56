name: sinew-bench
channels:
  - conda-forge
dependencies:
  - libmujoco
  - assimp
