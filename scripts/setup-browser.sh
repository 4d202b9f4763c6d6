#!/bin/sh
# The browser tests drive the Chromium on PATH. Installs it where that needs no password.
command -v chromium >/dev/null && exit 0
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium >/dev/null
else
    echo "No chromium on PATH: the browser tests will be skipped." >&2
fi
