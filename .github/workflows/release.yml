name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  pack:
    strategy:
      fail-fast: false
      matrix:
        # A binary needs the C library that it was built with, or a later one. Debian 12's is older than the runners'.
        include:
          - { runner: ubuntu-24.04, platform: linux-x64, container: "rust:1.95-bookworm" }
          - { runner: ubuntu-24.04-arm, platform: linux-arm64, container: "rust:1.95-bookworm" }
          - { runner: macos-latest, platform: darwin-arm64, container: "" }
          - { runner: windows-latest, platform: win32-x64, container: "" }
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - run: rustup toolchain install 1.95 --profile minimal --target wasm32-unknown-unknown && rustup default 1.95
      - run: cargo xtask pack
      - name: Try the packages
        run: |
          npm install --global ./dist/npm/*.tgz
          cd "$RUNNER_TEMP" && git init trial && cd trial
          pawl init --yes
          pawl call triage '{"request": "Fix a typo"}'
          pawl uninstall --yes
      # Every job packs the launcher. A checkout on Windows may give it other line ends.
      - if: matrix.platform != 'linux-x64'
        run: rm dist/npm/opencode-pawl-[0-9]*.tgz
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.platform }}
          path: dist/npm/*.tgz
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: pack
    runs-on: ubuntu-24.04
    environment: npm
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          package-manager-cache: false
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - name: The tag names the packages' version
        run: test -f "dist/opencode-pawl-${GITHUB_REF_NAME#v}.tgz"
      - name: Publish to npm
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#*:}:_authToken" "$NPM_TOKEN"
          sh ci/publish.sh dist
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
      - run: gh release create "$GITHUB_REF_NAME" dist/*.tgz --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
