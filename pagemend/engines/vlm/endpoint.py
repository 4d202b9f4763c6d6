"""Where a server is, and how to be let in."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self
from urllib.parse import urlsplit

from pagereader.errors import UsageError

KEY_VARIABLE = "PAGEMEND_API_KEY"
LOOPBACK = "127.0.0.1"


def checked_url(url: str) -> str:
    """An address is saved with the workspace and shown in messages, so it may hold no secret."""
    if any(sign in url for sign in "@?#"):
        raise UsageError(f"a server URL may not hold credentials or a query: put the key in {KEY_VARIABLE}")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise UsageError(f"{url} is not a server URL such as http://localhost:8000/v1")
    return url.rstrip("/")


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(default="", repr=False)
    capacity: int = 256
    """Requests in flight that fill it: as many as vLLM batches by default on most GPUs."""
    restart: Callable[[], None] = field(default=lambda: None, repr=False)
    """Has a server of ours killed and started again."""

    @classmethod
    def from_url(cls, url: str) -> Self:
        url = checked_url(url)
        key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (key.isascii() and key.isprintable()):
            raise UsageError(f"{KEY_VARIABLE} holds characters that no API key has")
        return cls(url, key)

    @cached_property
    def headers(self) -> dict[str, str]:
        return {"Content-Type": "application/json"} | (
            {"Authorization": f"Bearer {self.key}"} if self.key else {}
        )

    @cached_property
    def proxy(self) -> str | None:
        """From the usual variables. The HTTP client's own lookup would also send what `.netrc` holds."""
        from urllib.request import getproxies, proxy_bypass

        parts = urlsplit(self.url)
        if parts.hostname in (LOOPBACK, "localhost", "::1") or proxy_bypass(parts.netloc):
            return None
        return getproxies().get(parts.scheme)

    def redact(self, message: str) -> str:
        """Some servers quote the key that they refuse."""
        return message.replace(self.key, "[key]") if self.key else message
