"""Lays out LaTeX with KaTeX in a headless Chromium, and says where each symbol landed."""

import contextlib
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from playwright.sync_api import Page

KATEX = Path(__file__).with_name("katex")
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
_PAGE = '<!DOCTYPE html><body style="display:flex;justify-content:center"><div style="font-size:24px"></div>'
_MEASURE = r"""latex => {
    const frame = document.querySelector("div");
    try { katex.render(latex, frame, {displayMode: true, throwOnError: true}); } catch { return []; }
    return [...frame.querySelectorAll("span")].filter(span => !span.children.length).flatMap(span => {
        const box = span.getBoundingClientRect(), symbols = [...span.textContent.trim()];
        return symbols.map((symbol, at) =>
            [symbol, box.x + box.width * (at + 0.5) / symbols.length, box.y + box.height / 2]);
    }).filter(([symbol]) => symbol !== "\u200b");
}"""


class Symbol(NamedTuple):
    """A character and its centre in pixels."""

    text: str
    x: float
    y: float


class CannotTypesetError(Exception):
    """The message says why, and what would help."""


class Typesetter(contextlib.ExitStack):
    """Starts the browser when first needed."""

    def __init__(self) -> None:
        super().__init__()
        self._page: Page | str | None = None
        self._known: dict[str, list[Symbol]] = {}

    def symbols(self, latex: str) -> list[Symbol]:
        """Empty if KaTeX cannot read it."""
        self._page = self._page or self._start()
        if isinstance(self._page, str):
            raise CannotTypesetError(self._page)
        if latex not in self._known:
            self._known[latex] = [Symbol(*each) for each in self._page.evaluate(_MEASURE, latex)]
        return self._known[latex]

    def _start(self) -> "Page | str":
        try:
            from playwright.sync_api import Error, sync_playwright
        except ImportError:
            return "math tests need the extra `bench`"
        playwright = self.enter_context(sync_playwright())
        try:
            browser = playwright.chromium.launch(executable_path=find_browser())
        except Error:
            return "math tests need Chromium: put it on PATH, or run `playwright install chromium`"
        page = self.enter_context(browser).new_page(offline=True)
        page.set_content(_PAGE)
        page.add_style_tag(path=KATEX / "katex.min.css")
        page.add_script_tag(path=KATEX / "katex.min.js")
        return page


def find_browser() -> str | None:
    """None stands for playwright's own copy."""
    return next(filter(None, map(shutil.which, BROWSERS)), None)
