#!/bin/sh
# Builds .venv-train: the libraries of the extra `train`, laid over the packages of .venv.
# Point pip at PyTorch's CPU wheels (PIP_EXTRA_INDEX_URL) to save downloading the CUDA build.
set -eu

cd "$(dirname "$0")/.."
pins="torch==2.13.0 torchvision==0.28.0 transformers==5.27.1 accelerate==1.16.0"
[ "$(cat .venv-train/ready 2>/dev/null)" = "$pins" ] && exit 0

site='import sysconfig; print(sysconfig.get_path("purelib"))'
.venv/bin/python -m venv .venv-train
packages="$(.venv-train/bin/python -c "$site")"
# shellcheck disable=SC2086
.venv-train/bin/python -m pip install --quiet --no-compile $pins
# Qwen2-VL's processor imports torchvision, whose CUDA build lacks two operators beside a CPU build of torch.
.venv-train/bin/python -c "import torchvision" 2>/dev/null ||
    sed -i.orig -E '/register_fake\("torchvision::q?nms"\)/d' "$packages/torchvision/_meta_registrations.py"
printf 'import site; site.addsitedir(r"%s")\n' "$(.venv/bin/python -c "$site")" >"$packages/project.pth"
.venv-train/bin/python -c "import torchvision, pagemend.training.finetune"
echo "$pins" >.venv-train/ready
