"""Fills the HTML templates. Whatever is not `Markup` is escaped."""

import base64
import glob
import hashlib
import shlex
from datetime import UTC, datetime
from typing import Any

import jinja2
from markupsafe import Markup

from pagemend.evaluation.advice import Advice
from pagemend.evaluation.cost import PAPER_DOLLARS_PER_MILLION
from pagemend.evaluation.report.listing import LISTS, ListedPage
from pagemend.evaluation.report.markup import MOST_CHARACTERS
from pagemend.evaluation.summary import PAGE_STATUSES
from pagemend.wording import counted
from pagemend.workspace import Workspace

LONG_DOCUMENT = 500
"""Pages, as many as are drawn by default. For a longer one, a command must also say where to begin."""


class Templates:
    def __init__(self, workspace: Workspace, root: str, **shared: Any) -> None:
        self._place = shlex.quote(workspace.location)
        loader = jinja2.PackageLoader(__package__)
        self._templates = templates = jinja2.Environment(
            loader=loader,
            autoescape=True,
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        style, script = (loader.get_source(templates, name)[0] for name in ("style.css", "search.js"))
        templates.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
        templates.filters |= {
            "n": "{:,}".format,
            "dollars": _dollars,
            "counted": counted,
            "digest": _digest,
            "label": lambda full_path: full_path.removeprefix(root),
            "command": self._command,
        }
        templates.globals |= shared | {
            "style": Markup(style),
            "script": Markup(script),
            "workspace": workspace,
            "place": self._place,
            "root": root,
            "advice": Advice(workspace),
            "now": datetime.now(UTC),
            "statuses": PAGE_STATUSES,
            "conditions": LISTS,
            "most_characters": MOST_CHARACTERS,
            "paper_dollars": PAPER_DOLLARS_PER_MILLION,
        }

    def fill(self, template: str, **values: Any) -> bytes:
        return self._templates.get_template(template).render(values).encode(errors="replace")

    def _command(self, entry: ListedPage, page: int) -> str:
        """The one that draws this page of the entry's document, and those around it."""
        pattern = "".join(char if char.isprintable() else "?" for char in glob.escape(entry.full_path))
        start = f" --from-page {max(1, page - LONG_DOCUMENT // 2)}" * (entry.pages > LONG_DOCUMENT)
        return f"pagemend report {self._place} --path {shlex.quote(pattern)}{start}"


def _digest(text: str) -> str:
    """By which the content security policy allows our own style and script, and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _dollars(amount: float) -> str:
    if 0 < amount < 0.01:
        return "< $0.01"
    return f"${amount:,.2f}" if amount < 100 else f"${amount:,.0f}"
