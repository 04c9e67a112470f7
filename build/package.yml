version: "3"

vars:
  STAGE: build/stage
  WINDOWS: "{{.STAGE}}/windows"
  # A file's version has numbers only.
  NUMERIC_VERSION: '{{regexFind "^[0-9]+\\.[0-9]+\\.[0-9]+" .VERSION}}'
  NFPM: github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.46.3
  WINRES: github.com/tc-hib/go-winres@v0.3.3

tasks:
  default:
    desc: Write this system's packages to build/dist; on Linux, those for Windows too
    cmds:
      - rm -rf build/dist
      - task: linux
      - task: macos
      - task: windows

  linux:
    desc: Write the .deb and the tarball
    platforms: [linux]
    deps: [":build"]
    vars:
      NAME: dowser-{{.VERSION}}-linux-{{ARCH}}
    env:
      VERSION: "{{.VERSION}}"
      ARCH: "{{ARCH}}"
      # The programs need the C library that they were linked against.
      GLIBC:
        sh: getconf GNU_LIBC_VERSION 2>/dev/null | cut -d' ' -f2 || true
    cmds:
      - rm -rf {{.STAGE}}/linux && mkdir -p build/dist {{.STAGE}}/linux
      - build/linux/lay-out {{.STAGE}}/linux/usr
      - go run {{.NFPM}} package --config build/linux/nfpm.yaml --packager deb --target build/dist
      - cp build/linux/README.txt {{.STAGE}}/linux/usr
      - tar -C {{.STAGE}}/linux --owner 0 --group 0 --transform 's/^usr/{{.NAME}}/' -czf build/dist/{{.NAME}}.tar.gz usr

  windows:
    desc: Write the Windows installer and zip (Linux, Windows)
    platforms: [linux, windows]
    vars:
      NAME: dowser-{{.VERSION}}-windows-amd64
      WAILS:
        sh: go mod download github.com/wailsapp/wails/v2 && go list -m -f '{{"{{.Dir}}"}}' github.com/wailsapp/wails/v2
    cmds:
      - task: windows:programs
      - sh build/windows/sign {{.WINDOWS}}/dowser-desktop.exe {{.WINDOWS}}/dowser.exe
      - mkdir -p build/dist && cp LICENSE {{.WINDOWS}}/LICENSE.txt
      - >-
        makensis -V2 -WX -DVERSION={{.VERSION}} -DNUMERIC_VERSION={{.NUMERIC_VERSION}}
        "-DSTAGE={{fromSlash (joinPath .ROOT_DIR .WINDOWS)}}"
        "-DBOOTSTRAPPER={{fromSlash (joinPath .WAILS "internal/webview2runtime/MicrosoftEdgeWebview2Setup.exe")}}"
        "-DOUTPUT={{fromSlash (joinPath .ROOT_DIR "build/dist" .NAME)}}-setup.exe" build/windows/installer.nsi
      - sh build/windows/sign build/dist/{{.NAME}}-setup.exe
      - platforms: [linux]
        cmd: zip -q -j -FS build/dist/{{.NAME}}.zip {{.WINDOWS}}/*.exe {{.WINDOWS}}/LICENSE.txt
      - platforms: [windows]
        cmd: powershell -NoProfile -Command "Compress-Archive -Force -Path {{.WINDOWS}}/*.exe,{{.WINDOWS}}/LICENSE.txt -DestinationPath build/dist/{{.NAME}}.zip"

  windows:programs:
    internal: true
    deps: [":frontend"]
    vars:
      GO: GOOS=windows GOARCH=amd64 CC={{if eq OS "linux"}}x86_64-w64-mingw32-gcc{{else}}gcc{{end}} go
    cmds:
      - platforms: [linux]
        cmd: build/install-packages package
      - mkdir -p {{.WINDOWS}}
      # Go links any .syso beside the source: the icon, the manifest and the version.
      - defer: rm -f rsrc_windows_amd64.syso
      - go run {{.WINRES}} make --in build/windows/winres.json --arch amd64 --file-version {{.NUMERIC_VERSION}} --product-version {{.VERSION}}
      - '{{.GO}} build -trimpath -tags desktop,production -ldflags "{{.LDFLAGS}} -H windowsgui" -o {{.WINDOWS}}/dowser-desktop.exe .'
      - '{{.GO}} build -trimpath -ldflags "{{.LDFLAGS}}" -o {{.WINDOWS}}/dowser.exe ./cmd/dowser'

  macos:
    desc: Write a universal Dowser.app in a .dmg (macOS)
    platforms: [darwin]
    cmds:
      - task: macos:app
      - build/darwin/dmg {{.STAGE}}/macos build/dist/dowser-{{.VERSION}}-macos.dmg

  macos:app:
    internal: true
    deps: [":frontend"]
    cmd: build/darwin/bundle {{.STAGE}}/macos/Dowser.app {{.NUMERIC_VERSION}} "{{.LDFLAGS}}"

  install:
    internal: true
    cmds:
      - task: install:{{OS}}

  install:linux:
    internal: true
    deps: [":build"]
    vars:
      PREFIX: '{{.PREFIX | default (joinPath .HOME ".local")}}'
    cmd: build/linux/lay-out {{shellQuote .PREFIX}} in-place

  install:darwin:
    internal: true
    deps: [macos:app]
    cmds:
      - mkdir -p ~/Applications ~/.local/bin
      - rm -rf ~/Applications/Dowser.app && ditto {{.STAGE}}/macos/Dowser.app ~/Applications/Dowser.app
      - ln -sf ~/Applications/Dowser.app/Contents/MacOS/dowser ~/.local/bin/dowser

  install:windows:
    internal: true
    deps: [windows]
    cmd: build/dist/dowser-{{.VERSION}}-windows-amd64-setup.exe /S
