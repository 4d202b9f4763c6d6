"""The fields of a request that the servers do not take, learned from their errors."""

import logging
import re
from collections.abc import Iterable

import msgspec

from pagemend.engines.vlm.exchange import ServerError, TooLongError

# A page can be read without these. A bare `stream` is too common a word to be taken for the field.
_OPTIONAL = re.compile(
    r"""\b(?:max_(?:completion_)?tokens|temperature|top_[kp]|stream_(?:options|interval)|response_format
    |chat_template_kwargs)\b|(?<=['"`])stream(?=['"`])""",
    re.VERBOSE,
)
_decode_fields = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


class RefusedFields:
    def __init__(self, omitted: Iterable[str]) -> None:
        self._successors: dict[str, str | None] = dict.fromkeys(omitted)

    def __contains__(self, field: str) -> bool:
        return field in self._successors

    def remove(self, body: bytes) -> bytes:
        if not self._successors:
            return body
        fields = _decode_fields(body)
        for name, successor in self._successors.items():
            if name in fields and (value := fields.pop(name)) and successor:
                fields[successor] = value
        return msgspec.json.encode(fields)

    def learn(self, sent: bytes, error: ServerError) -> bool:
        """Whether the error blames a field that was sent, so that the request is worth another try."""
        if error.status not in (400, 422) or isinstance(error, TooLongError):
            return False
        named, fields = _OPTIONAL.findall(f"'{error.param}' {error}"), _decode_fields(sent)
        if not (field := next((name for name in named if name in fields), None)):
            return False
        if field not in self:
            is_renamed = field == "max_tokens" and "max_completion_tokens" in named
            self._successors[field] = "max_completion_tokens" if is_renamed else None
            logging.getLogger("pagemend").info("The server refuses `%s`, which is no longer sent.", field)
        return True
