"""Whether a model tier's weights can be had, found without importing MinerU or using the network."""

import contextlib
import hashlib
import os
import time
from pathlib import Path

import platformdirs

from pagereader.errors import UsageError

RETRY_SECONDS = 6 * 3600
"""Long enough that a day's runs do not each wait on a dead network, short enough to notice its return."""

_SMALL_MODELS = {False: "MinerU-4_models_onnx", True: "MinerU-4_models_torch"}
_SMALL_MODEL_PARTS = ("Layout", "MFR", "OCR", "Table")
_VLM = {False: "MinerU2.5-Pro-2605-1.2B-GGUF", True: "MinerU2.5-Pro-2605-1.2B"}


class Weights:
    """The models of tier `basic` or `standard`, where MinerU's own settings put them."""

    def __init__(self, tier: str, on_gpu: bool) -> None:
        home = Path(os.environ.get("MINERU_HOME") or "~/.mineru").expanduser()
        configured = _model_settings(Path(os.environ.get("MINERU_CONFIG") or home / "config.yaml"))
        source = str(os.environ.get("MINERU_MODEL_SOURCE") or configured.get("source")).strip().lower()
        folder = os.environ.get("MINERU_MODEL_BASE_DIR") or configured.get("base_dir") or home / "models"
        # Left on `auto`, MinerU probes several hosts.
        self.source = source if source in ("modelscope", "local") else "huggingface"
        self.folder = Path(os.path.expandvars(str(folder))).expanduser()
        self.names = [_SMALL_MODELS[on_gpu], *([_VLM[on_gpu]] if tier == "standard" else [])]
        self.command = f"mineru-models-download --tier {tier} --small-backend {'torch' if on_gpu else 'onnx'}"
        if tier == "standard":
            self.command += f" --vlm-engine {'vllm' if on_gpu else 'llama-cpp'}"

    def present(self) -> bool:
        """At a glance. MinerU checks each file when it loads them."""
        small, *others = (self.folder / name for name in self.names)
        return all(path.is_dir() for path in (*(small / part for part in _SMALL_MODEL_PARTS), *others))

    def forbidden(self) -> str | None:
        """Why the weights are neither here nor to be downloaded."""
        if self.present():
            return None
        if self.source == "local":
            return f"its weights are not in {self.folder} and the model source is `local`"
        offline = os.environ.get("HF_HUB_OFFLINE", "").upper() in ("1", "ON", "YES", "TRUE")
        if self.source == "huggingface" and offline:
            return f"its weights are not in {self.folder} and HF_HUB_OFFLINE is set"
        return None

    def recent_failure(self) -> str | None:
        with contextlib.suppress(OSError):
            note = self._failure_note()
            if time.time() - note.stat().st_mtime < RETRY_SECONDS:
                return note.read_text(encoding="utf-8") or None
        return None

    def remember_failure(self, reason: str) -> None:
        with contextlib.suppress(OSError):  # With no cache folder, the next run just tries again.
            note = self._failure_note()
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(reason, encoding="utf-8")

    def _failure_note(self) -> Path:
        """Named after all that could turn the failure around, so that a change is tried at once."""
        stamps = [path.stat().st_mtime_ns for name in self.names for path in self.folder.glob(f"{name}/*/*")]
        circumstances = (self.source, os.environ.get("HF_ENDPOINT"), self.folder, self.names, sorted(stamps))
        digest = hashlib.sha256(repr(circumstances).encode()).hexdigest()[:16]
        return platformdirs.user_cache_path("pagemend") / f"mineru-failure-{digest}.txt"


def _model_settings(file: Path) -> dict[str, object]:
    if not file.expanduser().is_file():
        return {}
    import yaml

    try:
        return dict(dict(yaml.safe_load(file.expanduser().read_bytes()) or {}).get("model") or {})
    except (yaml.YAMLError, TypeError, ValueError) as error:
        raise UsageError(f"MinerU's settings in {file} are not a valid YAML mapping") from error
