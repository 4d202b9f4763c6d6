"""S3 through boto3. Credentials, region and endpoint come from AWS's usual variables and files."""

import functools
import io
import itertools
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import boto3
import botocore.session
from botocore import UNSIGNED
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, ParamValidationError

from pagereader.errors import OutageError, UsageError

TRIES = 12  # botocore backs off up to 20 seconds between tries: about a minute and a half in all.
CUT_TRIES, CONFLICT_TRIES, PAUSE_SECONDS = 5, 5, 0.1  # For what botocore does not try again.
REFUSALS = {400, 401, 403, 404}


@functools.cache
def client() -> Any:
    retries = {"mode": "standard", "max_attempts": int(os.environ.get("AWS_MAX_ATTEMPTS", TRIES))}
    core = botocore.session.get_session()
    # As in the AWS CLI: parsing times, which we never read, is most of a long listing's cost.
    core.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=str)
    session = boto3.Session(botocore_session=core)
    signature = None if session.get_credentials() else UNSIGNED  # A public bucket needs none.
    return session.client("s3", config=Config(retries=retries, signature_version=signature))


class _ConflictError(OutageError):
    """Two conditional writes of one name met, and S3 has not said which won."""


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
            cause = ", and no AWS credentials were found" * (
                client().meta.config.signature_version is UNSIGNED
            )
            raise PermissionError(f"S3 refused {url}: {code}{cause}") from error
        status = error.response["ResponseMetadata"].get("HTTPStatusCode")
        kind = UsageError if status in REFUSALS else _ConflictError if status == 409 else OutageError
        raise kind(f"S3 answered {code} for {url}") from error
    except ParamValidationError as error:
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
            self._get(name, content := io.BytesIO())
        except FileNotFoundError:
            return None
        except PermissionError:  # What S3 says of a missing object to those who may not list all the bucket.
            if name in self.list(name):
                raise
            return None
        return content.getvalue()

    def download(self, name: str, file: Path) -> None:
        with file.open("wb") as handle:
            self._get(name, handle)

    def _get(self, name: str, target: IO[bytes]) -> None:
        with self._object(name) as where:
            for left in reversed(range(CUT_TRIES)):
                body = client().get_object(**where)["Body"]
                target.truncate(target.seek(0))
                try:
                    target.writelines(body.iter_chunks(1 << 20))
                    return
                except BotoCoreError:
                    if not left:
                        raise

    def describe_one(self, name: str) -> tuple[int, str] | None:
        """An object's size and ETag, with no listing. None if there is none that may be read."""
        with self._object(name) as where:
            try:
                head = client().head_object(**where)
            except ClientError as error:
                if error.response["ResponseMetadata"].get("HTTPStatusCode") in REFUSALS:
                    return None
                raise
        return head["ContentLength"], head["ETag"]

    def write(self, name: str, content: bytes) -> None:
        with self._object(name) as where:
            client().put_object(**where, Body=content)

    def move_in(self, name: str, file: Path, **conditions: str) -> None:
        with self._object(name) as where, file.open("rb") as handle:
            client().put_object(**where, Body=handle, **conditions)
        file.unlink()

    def create(self, name: str, file: Path) -> bool:
        for tries in itertools.count(1):
            try:
                self.move_in(name, file, IfNoneMatch="*")
                break
            except FileExistsError:
                return False
            except _ConflictError:
                if tries == CONFLICT_TRIES:
                    raise
                time.sleep(PAUSE_SECONDS * 2**tries)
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
