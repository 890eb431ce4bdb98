name: CI

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: '17 3 * * 1,4'

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  # A release is never stopped halfway.
  cancel-in-progress: ${{ github.ref_type != 'tag' }}

defaults:
  run:
    shell: bash

jobs:
  check:
    name: Lint, types and every test from a fresh clone
    if: github.event_name != 'schedule'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 20 }
      # One version in every job. A runner's own Rust moves on, and a new lint of clippy would stop a release.
      - uses: dtolnay/rust-toolchain@1.95.0
        with: { components: 'rustfmt, clippy' }
      - name: The tag names the package's version
        if: github.ref_type == 'tag'
        run: |
          version=$(jq -r .version package.json)
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but the package's version is $version. Make the tag with npm version."
            exit 1
          fi
      - uses: Swatinem/rust-cache@v2
      - run: bash .ci/run

  # No other job needs this one, so a new dsh that breaks a test stops no release.
  upstream:
    name: The tests and the demo on npm's dsh@${{ matrix.dsh }}
    if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        dsh: [latest, next]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 24 }
      - uses: dtolnay/rust-toolchain@1.95.0
      - uses: Swatinem/rust-cache@v2
      - run: npm test -- --dsh ${{ matrix.dsh }}

  build:
    name: Build ${{ matrix.target }}
    if: github.event_name != 'schedule'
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
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 24 }
      - uses: dtolnay/rust-toolchain@1.95.0
        with:
          targets: ${{ matrix.target }}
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
      - uses: actions/upload-artifact@v7
        with:
          name: addon-${{ matrix.target }}
          path: native/*.node
          if-no-files-found: error

  assemble:
    name: One tarball with every binary
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 24 }
      - uses: dtolnay/rust-toolchain@1.95.0
      - name: Build what all platforms share
        run: npm run build:debug && rm native/*.node
      - uses: actions/download-artifact@v8
        with: { pattern: addon-*, path: native, merge-multiple: true }
      # npm accepts provenance only from the repository that the package names, and dsh's plugin market shows all but `bugs`.
      - name: Name this repository in the package
        run: |
          address=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY
          npm pkg set repository.type=git "repository.url=git+$address.git" "homepage=$address#readme" \
            "bugs.url=$address/issues" "author=$GITHUB_REPOSITORY_OWNER"
      - run: npm run assemble
      - uses: actions/upload-artifact@v7
        with: { name: release, path: release }

  test:
    name: Test the tarball on ${{ matrix.target }}
    needs: assemble
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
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
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with: { node-version: 24 }
      - uses: actions/download-artifact@v8
        with: { name: release, path: release }
      - name: Put the shipped files in place of a build
        run: tar -xzf release/dsh-backstop-*.tgz --strip-components=1
      - if: ${{ !matrix.musl }}
        uses: dtolnay/rust-toolchain@1.95.0
      # `memory` and `faults-panic` build an addon of their own, and `release` loads none. The job `check` runs them.
      - if: ${{ !matrix.musl }}
        run: |
          cargo test --locked
          node scripts/test.js --no-build '__test__/loop/!(memory).test.js' '__test__/dsh/!(panel-*|faults-panic|release).test.js'
      # This image has no Rust.
      - if: matrix.musl
        run: docker run --rm -v "$PWD:/repo" -w /repo node:24-alpine node scripts/test.js --no-build '__test__/loop/!(memory).test.js'

  # Before the GitHub release, so that a refusal from npm leaves nothing half released.
  publish:
    name: Stage the tarball on npm
    if: github.ref_type == 'tag'
    needs: [check, test]
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    steps:
      - uses: actions/setup-node@v7
        with: { node-version: 24 }
      - run: npm install --global 'npm@^11.21.0'
      - uses: actions/download-artifact@v8
        with: { name: release, path: release }
      # Staging asks for no second factor, also for a new package. With no token, npm signs in as a trusted publisher.
      - env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
        run: |
          registry=$(npm config get registry)
          if [ -n "$NPM_TOKEN" ]; then npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"; fi
          npm stage publish ./release/dsh-backstop-*.tgz --provenance --access public --tag ${{ contains(github.ref_name, '-') && 'next' || 'latest' }}
          echo "::notice::$GITHUB_REF_NAME is staged, and nobody can install it from npm until you approve it: npm stage list dsh-backstop, then npm stage approve ID."
      - if: failure()
        run: echo "::error::Nothing was staged or released. Check the token or the trusted publisher, as Releasing in CONTRIBUTING.md says, and run the failed jobs again."

  release:
    name: Attach the tarball to the tag's release
    needs: publish
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v8
        with: { name: release, path: release }
      # The release is already there when it was made on GitHub's page, or when this job runs again.
      - run: |
          gh release view "$GITHUB_REF_NAME" ||
            gh release create "$GITHUB_REF_NAME" --verify-tag --prerelease=${{ contains(github.ref_name, '-') }} \
              --notes "See the [changelog]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/blob/$GITHUB_REF_NAME/CHANGELOG.md)."
          gh release upload "$GITHUB_REF_NAME" --clobber release/dsh-backstop-*.tgz
