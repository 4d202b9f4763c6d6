"""Resources whose fields are some of the workspace's settings."""

import typing
from collections.abc import Iterable
from typing import Any, ClassVar, Self, TypeVar

import dagster as dg
import pydantic

from pagemend.settings import Settings

Made = TypeVar("Made")


class SettingsResource(dg.ConfigurableResource[Made]):
    """`Settings` gives each field its type, and the workspace its default, so neither is written twice."""

    names: ClassVar[Iterable[str]]

    @classmethod
    def showing(cls, settings: Settings, **others: Any) -> Self:
        types, values = typing.get_type_hints(Settings), {}
        fields: dict[str, Any] = {}
        for name in cls.names:
            value = getattr(settings, name)
            is_list = isinstance(value, tuple)  # Dagster's configuration has no tuples.
            values[name] = list(value) if is_list else value
            fields[name] = (list[str] if is_list else types[name], values[name])
        typed = pydantic.create_model(
            cls.__name__, __base__=cls, __module__=cls.__module__, __doc__=cls.__doc__, **fields
        )
        return typing.cast(Self, typed.configure_at_launch(**values, **others))

    def changes(self) -> dict[str, Any]:
        """What a run's configuration has changed. The rest is read anew, since it may be out of date here."""
        fields = type(self).model_fields
        return {name: value for name in self.names if (value := getattr(self, name)) != fields[name].default}
