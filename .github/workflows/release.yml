# For a tag such as v0.2.0, builds the command, the Python wheel and the web folder, and drafts a release with them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu on offer, so that the command runs on older C libraries too.
          - { runner: ubuntu-22.04, name: linux-x86_64 }
          - { runner: macos-latest, name: macos-arm64 }
          - { runner: windows-latest, name: windows-x86_64 }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup update stable --no-self-update
      - run: cargo install --locked --path . --root staged
      - name: Try the command away from the checkout
        run: .ci/try-installed staged/bin/sinew
      - name: Pack it with its examples and its manual
        env:
          NAME: sinew-${{ matrix.name }}
        run: |
          mkdir "$NAME" packages
          cp -r staged/bin/* README.md LICENSE-* docs skeletons sequences "$NAME"
          tar -czf "packages/$NAME.tar.gz" "$NAME"
      - run: pipx run maturin build --release --locked --manifest-path python/Cargo.toml --out packages
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: packages

  web:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable --no-self-update
      - run: web/build
      - run: tar -czf sinew-web.tar.gz -C web/dist .
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: sinew-web.tar.gz

  release:
    if: github.ref_type == 'tag'
    needs: [native, web]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: packages
          merge-multiple: true
      - env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" packages/* --draft --repo "$GITHUB_REPOSITORY"
