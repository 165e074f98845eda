"""Keeps blobs in a bucket of any S3-compatible store. Every method blocks.

A blob's ciphertext is gathered first and then sent in one conditional PUT, so no upload is ever
left half done. A blob is read in ranges, so a slow reader does not keep a connection open.
"""

import errno
import hashlib
import os
import re
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, Any, TypeVar

import botocore.session
from botocore import exceptions
from botocore.config import Config

from ...problems import CannotStart
from ...storage_urls import Bucket, check_endpoint
from .blobs import MARK, WINDOW, Blobs, StoreFault
from .calls import CALL_SECONDS, THREADS

T = TypeVar("T")

SILENCE_SECONDS = CALL_SECONDS - 1
PAUSES = (0.1, 0.5)  # Between tries. A store that is silent is not tried again.
PASSING = {408, 409, 429, 500, 502, 503, 504}
FULL = {"EntityTooLarge", "QuotaExceeded", "XMinioStorageFull", "XMinioAdminBucketQuotaExceeded"}

_KEYS = "check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"
_ADVICE = {
    "AccessDenied": "the credentials need to get, put and delete objects and to list the bucket",
    "AuthorizationHeaderMalformed": "check the region",
    "ConnectTimeoutError": "it does not answer",
    "EndpointConnectionError": "no connection can be made",
    "InvalidAccessKeyId": _KEYS,
    "NoCredentialsError": _KEYS,
    "NoSuchBucket": "the bucket does not exist",
    "NotImplemented": "it must support If-None-Match on a PUT",
    "ReadTimeoutError": "it does not answer",
    "SSLError": "check https://, and name a private authority's certificate in AWS_CA_BUNDLE",
    "SignatureDoesNotMatch": _KEYS,
}


class S3Blobs(Blobs):
    remote = True

    def __init__(self, bucket: Bucket, spool: Path) -> None:
        self._bucket, self._spool = bucket, spool
        self._client = _connect(bucket)
        self.place = f"s3://{bucket.name}/{bucket.prefix} at {self._client.meta.endpoint_url}"

    def close(self) -> None:
        self._client.close()

    def identity(self) -> str:
        # Nodes that start together write the same mark, so it does not matter whose write wins.
        return hashlib.sha256(self.place.encode()).hexdigest()[:24]

    def create(self, name: str) -> IO[bytes]:
        return tempfile.SpooledTemporaryFile(WINDOW, dir=str(self._spool))

    def commit(self, name: str, written: IO[bytes]) -> None:
        written.flush()
        tries = 0

        def put() -> None:
            nonlocal tries
            tries += 1
            written.seek(0)
            try:
                self._client.put_object(**self._key(name), Body=written, IfNoneMatch="*")
            except exceptions.ClientError as error:
                if _status(error) != 412:
                    raise
                if tries == 1:  # Otherwise an earlier try may have landed. The read-back tells.
                    raise FileExistsError(name) from None

        _ask(put)

    def make_durable(self, name: str) -> None:
        """The store has done that before it answers a PUT."""

    def pieces(self, name: str, size: int | None = None) -> Iterator[bytes]:
        offset, more = 0, True
        while more:
            try:
                window, more = _ask(self._window, name, offset, size or WINDOW)
            except FileNotFoundError:
                if name != MARK:
                    self.check_mark()  # If that is gone too, this is not our store.
                raise
            offset += len(window)
            yield window

    def names(self) -> Iterator[str]:
        prefix = self._bucket.prefix
        query = {"Bucket": self._bucket.name, "Prefix": prefix, "Delimiter": "/"}
        while True:
            page = _ask(lambda: self._client.list_objects_v2(**query))
            yield from (entry["Key"].removeprefix(prefix) for entry in page.get("Contents", ()))
            if not page.get("IsTruncated"):
                return
            query["ContinuationToken"] = page["NextContinuationToken"]

    def remove(self, names: Iterable[str]) -> None:
        # One by one, as stores disagree on the checksum that a deletion of many must carry.
        for name in names:
            _ask(self._delete, name)

    def free_bytes(self) -> int:
        return shutil.disk_usage(self._spool).free

    def _key(self, name: str) -> dict[str, str]:
        return {"Bucket": self._bucket.name, "Key": self._bucket.prefix + name}

    def _delete(self, name: str) -> None:
        try:
            self._client.delete_object(**self._key(name))
        except exceptions.ClientError as error:
            if _code(error) != "NoSuchKey":
                raise

    def _window(self, name: str, offset: int, size: int) -> tuple[bytes, bool]:
        """Some bytes, and whether more follow."""
        wanted = f"bytes={offset}-{offset + size - 1}"
        try:
            reply = self._client.get_object(**self._key(name), Range=wanted)
        except exceptions.ClientError as error:
            if _code(error) == "NoSuchKey":
                raise FileNotFoundError(name) from None
            if _status(error) == 416:  # An empty object has no range.
                return b"", False
            raise
        with closing(reply["Body"]) as body:
            window: bytes = body.read()
        length = int(reply.get("ContentRange", "/0").rpartition("/")[2])
        return window, bool(window) and offset + len(window) < length


def _connect(bucket: Bucket) -> Any:
    config = Config(
        connect_timeout=SILENCE_SECONDS,
        read_timeout=SILENCE_SECONDS,
        retries={"total_max_attempts": 1},
        max_pool_connections=THREADS,
        # Not every store knows AWS's newer checksums, and the vault checks more than they would.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    try:
        session = botocore.session.get_session()
        region = bucket.region or os.environ.get("AWS_REGION")
        client = session.create_client(
            "s3",
            endpoint_url=bucket.endpoint,
            region_name=region or session.get_config_variable("region") or "us-east-1",
            config=config,
        )
        check_endpoint(client.meta.endpoint_url)
    except exceptions.BotoCoreError as error:
        raise CannotStart(
            f"Setting storage_url: the AWS variables or profile cannot be used ({_code(error)})."
        ) from None
    except ValueError:
        raise CannotStart(
            "Setting storage_url: the endpoint, in it or in AWS_ENDPOINT_URL or "
            "AWS_ENDPOINT_URL_S3, must be http:// or https:// and a host, with no credentials."
        ) from None
    client.meta.events.register("before-send.s3.PutObject", _send_small_bodies_at_once)
    return client


def _send_small_bodies_at_once(request: Any, **_: object) -> None:
    """Asking first costs a round trip."""
    if int(request.headers.get("Content-Length", 0)) <= WINDOW:
        request.headers.pop("Expect", None)


def _ask(request: Callable[..., T], *args: object) -> T:
    give_up, pauses = time.monotonic() + SILENCE_SECONDS, list(PAUSES)
    while True:
        try:
            return request(*args)
        except (FileNotFoundError, FileExistsError):
            raise
        except Exception as error:  # Some of urllib3's and the parser's come through as they are.
            code, status = _code(error), _status(error)
            if code in FULL or status == 507:
                raise OSError(errno.ENOSPC, "The object store is full") from None
            may_pass = status is None or status in PASSING or code == "RequestTimeout"
            if not (may_pass and pauses and time.monotonic() < give_up):
                reason = f"{_ADVICE[code]} ({code})" if code in _ADVICE else code
                raise StoreFault(reason) from None
        time.sleep(pauses.pop(0))


def _code(error: Exception) -> str:
    """Never the error's own words, which may quote a key's id or a proxy's password."""
    if not isinstance(error, exceptions.ClientError):
        return type(error).__name__
    code = error.response.get("Error", {}).get("Code") or ""
    return code if re.fullmatch(r"[A-Za-z.]{1,64}", code) else f"HTTP {_status(error)}"


def _status(error: Exception) -> int | None:
    if not isinstance(error, exceptions.ClientError):
        return None
    return int(error.response["ResponseMetadata"]["HTTPStatusCode"])
