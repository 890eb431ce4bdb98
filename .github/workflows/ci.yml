name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  check:
    name: Lint, types and every test from a fresh clone
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 20 }
      - uses: Swatinem/rust-cache@v2
      - run: bash .ci/run

  build:
    name: Build ${{ matrix.target }}
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # zig links the Linux targets, and takes the oldest glibc to support as a suffix of the target.
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04, zig: true, glibc: .2.17 }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04, zig: true, glibc: .2.17 }
          - { target: x86_64-unknown-linux-musl, os: ubuntu-24.04, zig: true }
          - { target: aarch64-unknown-linux-musl, os: ubuntu-24.04, zig: true }
          - { target: x86_64-apple-darwin, os: macos-15 }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-pc-windows-msvc, os: windows-2025 }
          - { target: aarch64-pc-windows-msvc, os: windows-2025 }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - run: rustup target add ${{ matrix.target }}
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.target }}
      - if: matrix.zig
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          "$RUNNER_TEMP/zig/bin/pip" install cargo-zigbuild==0.24.1 ziglang==0.17.1
          echo "$RUNNER_TEMP/zig/bin" >> "$GITHUB_PATH"
      - run: node scripts/build.js --target ${{ matrix.target }}${{ matrix.glibc }} ${{ matrix.zig && '--cross-compile' || '' }}
      - name: The binary needs no glibc newer than 2.17
        if: matrix.glibc
        run: |
          newest=$(readelf --version-info native/*.node | grep -o 'GLIBC_[0-9.]*' | sort -V | tail -n 1)
          printf '%s\n' "$newest" GLIBC_2.17 | sort -V --check
      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.target }}
          path: native/*.node
          if-no-files-found: error

  assemble:
    name: One tarball with every binary
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - name: Build what all platforms share
        run: npm run build:debug && rm native/*.node
      - uses: actions/download-artifact@v5
        with: { pattern: addon-*, path: native, merge-multiple: true }
      - run: npm run assemble
      - uses: actions/upload-artifact@v4
        with: { name: release, path: release }

  test:
    name: Test the tarball on ${{ matrix.target }}
    needs: assemble
    runs-on: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04-arm }
          - { target: x86_64-unknown-linux-musl, os: ubuntu-24.04, musl: true }
          - { target: aarch64-unknown-linux-musl, os: ubuntu-24.04-arm, musl: true }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-15 }
          - { target: x86_64-pc-windows-msvc, os: windows-2025 }
          - { target: aarch64-pc-windows-msvc, os: windows-11-arm }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with: { node-version: 24 }
      - uses: actions/download-artifact@v5
        with: { name: release, path: release }
      - name: Put the shipped files in place of a build
        run: tar -xzf release/dsh-backstop-*.tgz --strip-components=1
      - if: ${{ !matrix.musl }}
        run: |
          cargo test --locked
          node scripts/test.js --no-build '__test__/loop/*.test.js' '__test__/dsh/!(panel-*).test.js'
      - if: matrix.musl
        run: docker run --rm -v "$PWD:/repo" -w /repo node:24-alpine node scripts/test.js --no-build '__test__/loop/*.test.js'
