#!/bin/sh
# Redis, Postgres and SeaweedFS for the cluster tests, from conda-forge.
set -e
[ -x .venv-services/bin/weed ] && exit 0
command -v micromamba >/dev/null || { echo "This needs micromamba: see https://mamba.readthedocs.io" >&2; exit 1; }
micromamba create --quiet --yes --prefix "$PWD/.venv-services" --override-channels --channel conda-forge \
    postgresql redis-server seaweedfs
