version: "3"

run: once

includes:
  package: {taskfile: build/package.yml, dir: .}

vars:
  DESCRIBED:
    # Packages need a number, so a tree with no tag is 0.1.0 and its commit.
    sh: git describe --tags --match 'v[0-9]*' 2>/dev/null || echo "0.1.0+g$(git rev-parse --short HEAD 2>/dev/null || echo 0)"
  VERSION: '{{trimPrefix "v" .DESCRIBED}}'
  LDFLAGS: -s -w -X main.version={{.VERSION}}
  WINDOW_TAGS: desktop{{if eq OS "linux"}},webkit2_41{{end}}
  GOLANGCI_VERSION: v2.15.0
  GOLANGCI_DIR: build/tools/golangci-lint-{{.GOLANGCI_VERSION}}

env:
  CGO_ENABLED: "1"

tasks:
  default:
    silent: true
    cmd: '"{{.TASK_EXE}}" --list'

  run:
    desc: Build Dowser and open its window
    deps: [build:window]
    cmd: build/bin/dowser-desktop{{exeExt}}

  build:
    desc: Write dowser-desktop and dowser to build/bin
    cmds:
      - task: build:window
      - go build -ldflags "{{.LDFLAGS}}" -o build/bin/dowser{{exeExt}} ./cmd/dowser

  install:
    desc: Install both programs for this user; on Linux, PREFIX=DIR replaces ~/.local
    cmds:
      - task: package:install

  dev:
    desc: Open the window with the inspector, and rebuild the page on each change (Ctrl+C ends both)
    cmds:
      - task: frontend
      - task: dev:both

  test:
    desc: Run every test
    cmds:
      - task: test:go
      - task: test:frontend
      - task: test:e2e

  test:go:
    desc: Run the Go tests, with the race detector
    deps: [system, npm:e2e, mcp-schemas]
    env:
      # Without it, a test that lacks an official server or a keyring is skipped.
      TEST_TOOLS_INSTALLED: "1"
      # The race detector otherwise sleeps for a second as each program ends.
      GORACE: atexit_sleep_ms=0
    cmds:
      - platforms: [linux]
        cmd: build/install-packages test
      # lint runs vet.
      - go test -race -vet=off ./... {{.CLI_ARGS}}

  test:frontend:
    desc: Run the front end's tests
    deps: [bindings, npm:frontend]
    dir: frontend
    cmd: npm test

  test:e2e:
    desc: Run the real-window tests (Linux); flags for go test follow --
    platforms: [linux]
    deps: [e2e:setup]
    cmd: go test -tags e2e -count=1 -parallel 4 -timeout 20m -v ./e2e {{.CLI_ARGS}}

  bench:
    desc: Run the benchmarks; each prints its ratio to a baseline from the same run
    deps: [system]
    cmds:
      - go test -p 1 -run '^$' -bench . ./backend/... {{.CLI_ARGS}}
      - task: bench:window

  bench:window:
    desc: Run the real-window benchmarks alone (Linux)
    platforms: [linux]
    cmds:
      - task: e2e:setup
      - task: build
      - go build -tags {{.WINDOW_TAGS}},production -ldflags "-s -w" -o build/bin/empty-window ./e2e/emptywindow
      - go test -tags e2e -timeout 30m -run '^$' -bench . -benchtime 1x ./e2e {{.CLI_ARGS}}

  bench:openapi:
    desc: Measure APIs as tools against real descriptions, Prism and FastMCP (Linux); flags for go test follow --
    platforms: [linux]
    cmd: build/bench-openapi {{.CLI_ARGS}}

  conformance:
    desc: Run the official MCP conformance suite against Dowser's client (Linux, macOS)
    deps: [system]
    cmd: build/conformance

  interop:
    desc: Run real agents, clients and servers against Dowser (Linux); flags for go test follow --
    deps: [e2e:setup]
    cmd: build/interop {{.CLI_ARGS}}

  lint:
    desc: Run golangci-lint, Biome and tsc
    deps: [frontend, golangci-lint]
    cmds:
      - "{{.GOLANGCI_DIR}}/golangci-lint{{exeExt}} run"
      - npm --prefix frontend run lint

  tools:
    desc: Install the npm packages, golangci-lint and the MCP schemas, side by side
    deps: [npm:frontend, npm:e2e, golangci-lint, mcp-schemas]

  bindings:
    desc: Generate frontend/wailsjs, the TypeScript view of app*.go
    deps: [system]
    sources: ["*.go", "backend/**/*.go", go.mod, exclude: "**/*_test.go"]
    generates: [frontend/wailsjs/go/models.ts]
    cmds:
      - silent: true
        cmd: >-
          test -d frontend/wailsjs ||
          echo "Compiling Dowser's Go code and SQLite. The first time takes a few minutes, and prints nothing after the downloads. The page and the window follow." >&2
      - go run -tags bindings . -tsoutputtype interfaces >/dev/null

  screenshots:
    desc: Retake the recordings in docs/images (Linux)
    platforms: [linux]
    deps: [e2e:setup]
    cmd: go test -tags e2e -count=1 ./e2e -run TestScreenshots -images ../docs/images

  build:window:
    internal: true
    deps: [frontend]
    cmds:
      - silent: true
        cmd: >-
          test -f build/bin/dowser-desktop{{exeExt}} ||
          echo "Compiling the window. The first time takes up to a minute." >&2
      - >-
        go build -tags {{.WINDOW_TAGS}},production
        -ldflags "{{.LDFLAGS}}{{if eq OS "windows"}} -H windowsgui{{end}}"
        -o build/bin/dowser-desktop{{exeExt}} .

  dev:both:
    internal: true
    deps: [dev:page, dev:window]

  dev:page:
    internal: true
    dir: frontend
    cmd: npm run build -- --watch --emptyOutDir=false --minify=false --sourcemap

  dev:window:
    internal: true
    cmd: go run -tags {{.WINDOW_TAGS}},dev . -assetdir frontend/dist

  frontend:
    desc: Build the page into frontend/dist
    deps: [bindings, npm:frontend]
    dir: frontend
    sources: ["*.{html,json,ts}", "public/**/*", "src/**/*", "wailsjs/**/*"]
    generates: [dist/index.html]
    cmd: npm run build

  e2e:setup:
    internal: true
    cmds:
      - build/install-packages test
      - task: frontend
      - task: npm:e2e

  npm:frontend: &npm
    internal: true
    dir: frontend
    preconditions:
      - sh: command -v npm
        msg: "Building Dowser takes Node 20.19 or later, which is not on PATH: https://nodejs.org/"
    # npm writes its own copy of the lock file at the end of an install.
    status: [test node_modules/.package-lock.json -nt package-lock.json]
    cmd: npm ci --ignore-scripts --no-audit --no-fund

  npm:e2e:
    <<: *npm
    dir: e2e

  mcp-schemas:
    internal: true
    sources: [build/mcp-schemas.mjs]
    generates: [build/tools/mcp-schemas/2026-07-28.json]
    cmd: node build/mcp-schemas.mjs

  golangci-lint:
    internal: true
    status: ["test -f {{.GOLANGCI_DIR}}/golangci-lint{{exeExt}}"]
    cmd: >-
      GOBIN="{{.ROOT_DIR}}/{{.GOLANGCI_DIR}}"
      go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@{{.GOLANGCI_VERSION}}

  system:
    internal: true
    silent: true
    cmds:
      - platforms: [linux, darwin]
        cmd: build/install-packages build
      - platforms: [windows]
        cmd: >-
          command -v gcc >/dev/null ||
          { echo "SQLite takes a C compiler. Run: winget install BrechtSanders.WinLibs.POSIX.UCRT" >&2; exit 1; }
