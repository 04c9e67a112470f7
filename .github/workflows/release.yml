name: Release

on:
  push:
    tags: ["v[0-9]*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu with WebKitGTK 4.1, so that the programs run on the most systems.
          - { runner: ubuntu-22.04, system: linux }
          - { runner: macos-latest, system: macos }
          - { runner: windows-latest, system: windows }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      - name: Install NSIS
        if: matrix.system == 'windows'
        run: |
          choco install nsis --yes --no-progress
          echo 'C:\Program Files (x86)\NSIS' >>"$GITHUB_PATH"

      - name: Prepare the Windows certificate, if there is one
        if: matrix.system == 'windows'
        env:
          CERTIFICATE: ${{ secrets.WINDOWS_CERTIFICATE }}
        run: |
          [ -n "$CERTIFICATE" ] || exit 0
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.pfx"
          echo "WINDOWS_CERTIFICATE_FILE=$RUNNER_TEMP/certificate.pfx" >>"$GITHUB_ENV"
          signtool=$(find '/c/Program Files (x86)/Windows Kits/10/bin' -path '*/x64/signtool.exe' | sort | tail -n 1)
          cygpath -w "$(dirname "$signtool")" >>"$GITHUB_PATH"

      - name: Prepare the Apple certificate, if there is one
        if: matrix.system == 'macos'
        env:
          CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          [ -n "$CERTIFICATE" ] || exit 0
          keychain=$RUNNER_TEMP/signing.keychain-db
          base64 --decode <<<"$CERTIFICATE" >"$RUNNER_TEMP/certificate.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings -lut 7200 "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security import "$RUNNER_TEMP/certificate.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain" >/dev/null
          security list-keychains -d user -s "$keychain"
          echo 'MACOS_IDENTITY=Developer ID Application' >>"$GITHUB_ENV"

      - name: Package
        env:
          WINDOWS_CERTIFICATE_PASSWORD: ${{ matrix.system == 'windows' && secrets.WINDOWS_CERTIFICATE_PASSWORD || '' }}
          APPLE_ID: ${{ matrix.system == 'macos' && secrets.APPLE_ID || '' }}
          APPLE_TEAM_ID: ${{ matrix.system == 'macos' && secrets.APPLE_TEAM_ID || '' }}
          APPLE_APP_PASSWORD: ${{ matrix.system == 'macos' && secrets.APPLE_APP_PASSWORD || '' }}
        run: build/task package:${{ matrix.system }}

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: build/dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          sums=$(sha256sum -- *)
          echo "$sums" >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes -- *
