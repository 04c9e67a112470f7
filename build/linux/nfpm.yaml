name: dowser
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: net
priority: optional
maintainer: The Dowser project
license: MIT
description: |-
  AI chat that finds its own tools
  When a chat touches a web site, Dowser offers the MCP servers that the site
  publishes. It has a window (dowser-desktop) and a terminal program (dowser).
depends:
  - libc6 (>= ${GLIBC})
  - libgtk-3-0 | libgtk-3-0t64
  - libwebkit2gtk-4.1-0 (>= 2.40)
  - ca-certificates
recommends:
  - bubblewrap
  - xdg-utils
  - desktop-file-utils
  - gnome-keyring | kwalletmanager | keepassxc
contents:
  - src: build/stage/linux/usr
    dst: /usr
    type: tree
deb:
  compression: xz
