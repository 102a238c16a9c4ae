# A tag makes a release. A run started by hand builds and checks the same files, and publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  CARGO_TERM_COLOR: always
  RUSTUP_TOOLCHAIN: "1.95"
  TAG: ${{ github.event_name == 'push' && github.ref_name || '' }}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # The container fixes the oldest glibc that the programs run on.
          - { target: x86_64-unknown-linux-gnu, os: ubuntu-24.04, container: "rust:1.95-bookworm" }
          - { target: aarch64-unknown-linux-gnu, os: ubuntu-24.04-arm, container: "rust:1.95-bookworm" }
          - { target: x86_64-apple-darwin, os: macos-15-intel }
          - { target: aarch64-apple-darwin, os: macos-latest }
          - { target: x86_64-pc-windows-msvc, os: windows-latest }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 90
    env:
      TARGET: ${{ matrix.target }}
      # Users then need no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Install Rust
        run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --no-self-update --profile minimal -t wasm32-unknown-unknown
      # It downloads the sentence model with curl, which every runner and the container have.
      - run: cargo build --locked --release --target "$TARGET" -p dotnet-docs -p eval
      # A build whose download fails only warns.
      - name: Require the sentence model
        run: '"target/$TARGET/release/dotnet-docs" export --model always --offline --data-dir target/empty -o target/model-check.wasm'
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: |
            target/${{ matrix.target }}/release/dotnet-docs${{ runner.os == 'Windows' && '.exe' || '' }}
            target/${{ matrix.target }}/release/eval${{ runner.os == 'Windows' && '.exe' || '' }}
          if-no-files-found: error

  package:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v7
        with:
          pattern: "*-*-*"
          path: target/binaries
      - name: Write the packages
        run: >-
          python3 host/packaging/package.py target/binaries/* --out dist ${TAG:+--tag "$TAG"}
          --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --namespace "io.github.$GITHUB_REPOSITORY_OWNER"
      - uses: actions/upload-artifact@v6
        with:
          name: release
          path: dist

  check:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-dotnet@v5
        with:
          dotnet-version: 10.0.x
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist
      - run: python host/packaging/check_packages.py dist

  publish:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist
      - name: Make the GitHub release
        env:
          GH_TOKEN: ${{ github.token }}
        run: >-
          gh release create "$TAG" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
          --prerelease=${{ contains(github.ref_name, '-') }}

  nuget:
    needs: publish
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist
      - name: Push to NuGet
        env:
          NUGET_API_KEY: ${{ secrets.NUGET_API_KEY }}
        # The pointer goes last, since installing it fails until the packages that it names exist.
        run: |
          if [ -z "$NUGET_API_KEY" ]; then
            echo "::notice::NUGET_API_KEY is not set, so nothing was pushed to NuGet."
            exit
          fi
          for package in dist/dotnet-docs.{linux,osx,win}-*.nupkg "dist/dotnet-docs.${TAG#v}.nupkg"; do
            dotnet nuget push "$package" --source nuget.org --api-key "$NUGET_API_KEY" --skip-duplicate
          done
