"""S3 through boto3. Credentials, region and endpoint come from AWS's usual variables and files."""

import functools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError, ParamValidationError

from pagereader.errors import OutageError, UsageError

TRIES = 12  # botocore backs off up to 20 seconds between tries: about a minute and a half in all.
REFUSALS = {400, 401, 403, 404}


@functools.cache
def client() -> Any:
    retries = {"mode": "standard", "max_attempts": int(os.environ.get("AWS_MAX_ATTEMPTS", TRIES))}
    return boto3.client("s3", config=Config(retries=retries))


@contextmanager
def _explained(url: str) -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        code = error.response["Error"].get("Code")
        if code == "NoSuchKey":
            raise FileNotFoundError(f"{url} does not exist") from error
        if code == "PreconditionFailed":
            raise FileExistsError(f"{url} exists") from error
        if code in ("AccessDenied", "InvalidObjectState"):
            raise PermissionError(f"S3 refused {url}: {code}") from error
        refused = error.response["ResponseMetadata"].get("HTTPStatusCode") in REFUSALS
        raise (UsageError if refused else OutageError)(f"S3 answered {code} for {url}") from error
    except (NoCredentialsError, ParamValidationError) as error:
        raise UsageError(f"cannot use {url}: {error}") from error
    except BotoCoreError as error:
        raise OutageError(f"S3 is out of reach for {url}: {error}") from error


class S3Store:
    def __init__(self, url: str) -> None:
        self._bucket, _, prefix = url.removeprefix("s3://").partition("/")
        self._prefix = f"{prefix.removesuffix('/')}/" if prefix else ""

    @contextmanager
    def _object(self, name: str) -> Iterator[dict[str, str]]:
        with _explained(f"s3://{self._bucket}/{self._prefix}{name}"):
            yield {"Bucket": self._bucket, "Key": self._prefix + name}

    def read(self, name: str) -> bytes | None:
        try:
            with self._object(name) as where:
                return bytes(client().get_object(**where)["Body"].read())
        except FileNotFoundError:
            return None

    def download(self, name: str, file: Path) -> None:
        with self._object(name) as where, file.open("wb") as handle:
            handle.writelines(client().get_object(**where)["Body"].iter_chunks(1 << 20))

    def write(self, name: str, content: bytes) -> None:
        with self._object(name) as where:
            client().put_object(**where, Body=content)

    def move_in(self, name: str, file: Path, **conditions: str) -> None:
        with self._object(name) as where, file.open("rb") as handle:
            client().put_object(**where, Body=handle, **conditions)
        file.unlink()

    def create(self, name: str, file: Path) -> bool:
        try:
            self.move_in(name, file, IfNoneMatch="*")
        except FileExistsError:
            return False
        return True

    def describe(self, prefix: str) -> Iterator[tuple[str, int, str]]:
        """Name, size and ETag of every object whose name starts with the prefix."""
        with self._object(prefix) as where:
            pages = (
                client().get_paginator("list_objects_v2").paginate(Bucket=self._bucket, Prefix=where["Key"])
            )
            for page in pages:
                for entry in page.get("Contents", []):
                    yield entry["Key"][len(self._prefix) :], entry["Size"], entry["ETag"]

    def list(self, prefix: str) -> Iterator[str]:
        return (name for name, _, _ in self.describe(prefix))

    def sizes(self, prefix: str) -> Iterator[tuple[str, int]]:
        return ((name, size) for name, size, _ in self.describe(prefix))

    def delete(self, name: str) -> None:
        with self._object(name) as where:
            client().delete_object(**where)
