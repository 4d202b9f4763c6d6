import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import dagster as dg

VARIABLES = {"endpoint_url": "AWS_ENDPOINT_URL", "region": "AWS_DEFAULT_REGION", "profile": "AWS_PROFILE"}


class S3Resource(dg.ConfigurableResource["S3Resource"]):
    """The store behind s3:// sources and workspaces. Credentials come from AWS's variables and files."""

    endpoint_url: str | None = None
    region: str | None = None
    profile: str | None = None

    @classmethod
    def from_environment(cls) -> Self:
        """By the variables' names, since an address can hold a password."""
        found = {field: dg.EnvVar(name) for field, name in VARIABLES.items() if name in os.environ}
        return cls.configure_at_launch(**found)  # type: ignore[return-value]

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Self]:
        """boto3 reads the environment, in this process and in its workers."""
        wanted = {name: value for field, name in VARIABLES.items() if (value := getattr(self, field))}
        before = {name: os.getenv(name) for name in wanted if os.getenv(name) != wanted[name]}
        _set_variables({name: wanted[name] for name in before})
        try:
            yield self
        finally:
            _set_variables(before)


def _set_variables(values: dict[str, str | None]) -> None:
    for name, value in values.items():
        from pagemend.workspace.s3 import client  # boto3 is slow to import.

        client.cache_clear()
        if value is None:
            del os.environ[name]
        else:
            os.environ[name] = value
