"""What to do about a page or a file. The command line, the report and Dagster all say these sentences."""

import shlex
from collections.abc import Collection

from pagemend.workspace import Workspace
from pagereader.ocr.packs import HOW_TO_INSTALL

TOLD_APART_BY_REASON = ["unreadable", "unaudited", "illegible"]


class Advice:
    """A sentence fits one page or file as well as many. Its commands stand between backticks."""

    def __init__(self, workspace: Workspace) -> None:
        settings, place = workspace.settings, shlex.quote(workspace.location)
        self._page_seconds = settings.page_seconds
        self._retry, self._convert = f"pagemend retry {place}", f"pagemend convert --out {place}"
        self._attach_vlm = " --server URL" * (not settings.servers and not settings.serve)
        self._attach_vlm += " --route auto" * (settings.route == "reader")

    def pending(self) -> str:
        return f"Work is pending. If no run is going, `{self._retry}` finishes it."

    def failed_page(self, faults: Collection[str], reason: str | None) -> str:
        """`reason` matters only for the faults in `TOLD_APART_BY_REASON`."""
        reason, vlm = reason or "", self._retry + self._attach_vlm
        if "unreadable" in faults or "unaudited" in faults:
            if "is damaged" in reason:
                return self._replace()
            if "it took over" in reason:
                return f"`{self._retry} --set page_seconds={2 * self._page_seconds:.0f}` allows more time."
            return f"`{self._retry}` tries again. If it fails in the same way, replace the file."
        if "engine_error" in faults:
            return f"`{self._retry}` asks the engine that failed again."
        if self._attach_vlm and HOW_TO_INSTALL in reason:
            return (
                f"Install Tesseract's pack for the language and run `{self._retry}`, or use a VLM: `{vlm}`."
            )
        if self._attach_vlm:
            return f"Only a VLM can do better: `{vlm}`."
        return f"`{self._retry}` asks the VLM again, and `{self._retry} --server URL` asks another model."

    def demoted_page(self) -> str:
        retry = self._retry + self._attach_vlm
        return f"A weaker engine wrote what was meant for the VLM: `{retry}` asks it again."

    def unverified_page(self) -> str:
        if self._attach_vlm:
            return f"A VLM can settle doubts: `{self._convert}{self._attach_vlm}`."
        return "No engine could settle the doubt, so compare the text with the page."

    def quarantined(self, reason: str) -> str:
        if "PAGEMEND_PASSWORDS" in reason:
            return f"Give the password: `PAGEMEND_PASSWORDS=... {self._convert}`."
        if reason.endswith("split it"):
            return f"Split the file, and run `{self._convert}`."
        if reason.startswith("it cannot be read"):
            return f"Make the file readable, and run `{self._convert}`."
        if reason.startswith("opening it failed"):
            return f"`{self._convert}` tries again. If it fails in the same way, replace the file."
        if reason.startswith("the filters"):
            return f"`{self._retry} --again PATH` has the filters try again."
        return self._replace()

    def _replace(self) -> str:
        return f"Only a new copy of the file can help: replace or remove it, and run `{self._convert}`."
