# Builds and tests every package, checks that they give the same bits, and attaches them to a release.
name: packages

on:
  push:
    branches: [main]
  pull_request:
  release:
    types: [published]

permissions:
  contents: read

jobs:
  package:
    runs-on: ubuntu-latest
    # The dependencies' sources come from Debian's archive.
    container: debian:12
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        target: [godot, dotnet, linux, motion, windows, wasm, arm64, python, blender, web]
    steps:
      - name: Install the basic tools
        run: |
          apt-get update -qq
          apt-get install -y -qq --no-install-recommends binutils bzip2 ca-certificates curl git make python3 xz-utils
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - if: matrix.target == 'web'
        run: apt-get install -y -qq --no-install-recommends chromium
      - if: matrix.target == 'web'
        uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: make test TARGET=${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: |
            build/dist/
            build-${{ matrix.target }}/hashes.txt
          if-no-files-found: error

  same-bits:
    needs: package
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: packaging/compare-hashes build-{linux,motion,windows,wasm,arm64}/hashes.txt

  release:
    if: github.event_name == 'release'
    needs: same-bits
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release upload "$TAG" build/dist/* --clobber --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
          TAG: ${{ github.event.release.tag_name }}
