# Builds the program, the wheel and the MCP bundle for each system, and keeps them with the run. It publishes nothing.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.system }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { system: linux-x86_64, runner: ubuntu-24.04 }
          - { system: linux-arm64, runner: ubuntu-24.04-arm }
          - { system: macos-arm64, runner: macos-15 }
          - { system: macos-x86_64, runner: macos-15-intel }
          - { system: windows-x86_64, runner: windows-2025 }
    defaults:
      run:
        shell: bash
    env:
      # So that Windows needs no Visual C++ runtime installed.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
      SYSTEM: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@v4
      - name: The tag is the version
        if: github.ref_type == 'tag'
        run: grep -qxF "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # On Linux it builds against an old C library, so that the program runs on older systems too.
      - uses: PyO3/maturin-action@v1
        with:
          maturin-version: v1.16.0
          rust-toolchain: 1.95.0
          manylinux: "2_28"
          args: --release --out wheels
      - name: The wheel installs and runs
        run: bash .ci/wheel wheels/*.whl
      - name: Take the program from the wheel, and let it make its bundle
        run: |
          python -m zipfile --extract wheels/*.whl unpacked
          scripts=(unpacked/*.data/scripts)
          chmod +x "${scripts[0]}"/*
          mkdir dist
          cp wheels/*.whl dist
          cp LICENSE "${scripts[0]}"
          tar -czf "dist/tripseal-$SYSTEM.tar.gz" -C "${scripts[0]}" .
          "${scripts[0]}/tripseal" bundle --output "dist/tripseal-$SYSTEM.mcpb"
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: The bundle validates, unpacks and serves
        working-directory: tests/clients
        run: |
          npm ci --silent --no-audit --no-fund
          npx mcpb unpack "../../dist/tripseal-$SYSTEM.mcpb" installed
          npx mcpb validate installed/manifest.json
          mkdir exports
          cp ../../data/trips.csv exports
          node bundle.mjs installed '{"exports": "exports"}' | grep '"median_delay_min":13.5' >/dev/null
      - uses: actions/upload-artifact@v4
        with:
          name: tripseal-${{ matrix.system }}
          path: dist
          if-no-files-found: error
