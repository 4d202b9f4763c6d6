#!/bin/sh
# Some tests drive the Chromium and the Tesseract on PATH. Installs them where that needs no password.
command -v chromium >/dev/null && tesseract --list-langs 2>/dev/null | grep -qx rus && exit 0
if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq \
        chromium tesseract-ocr tesseract-ocr-rus tesseract-ocr-ell fonts-dejavu-core >/dev/null
else
    echo "Without chromium or tesseract on PATH, the tests that need them are skipped." >&2
fi
