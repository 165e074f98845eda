"""What `storage_url` may say. No complaint quotes it, as a secret may have been put there."""

import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

_NO_SECRETS = "must hold no credentials: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY"


@dataclass(frozen=True)
class Bucket:
    name: str
    prefix: str  # Empty, or ending in a slash.
    endpoint: str | None = None
    region: str | None = None


def checked_storage_url(text: str) -> str:
    parse_storage_url(text)
    return text


def parse_storage_url(text: str) -> Bucket | Path:
    url = _split(text)
    if url and url.scheme == "s3":
        return _bucket(url)
    if url and url.scheme == "file":
        path = unquote(url.path)
        if url.netloc or url.query or url.fragment or not path.startswith("/") or "\0" in path:
            raise ValueError("must be file:// and an absolute path, as in file:///mnt/tympan")
        return Path(path)
    raise ValueError("must begin with s3:// or file://")


def check_endpoint(text: str) -> None:
    if "@" in text:
        raise ValueError(_NO_SECRETS)
    url = _split(text)
    if not url or url.scheme not in ("http", "https") or not url.hostname or url.query:
        raise ValueError("must give the endpoint as http:// or https:// and a host")


def _split(text: str) -> SplitResult | None:
    try:
        return urlsplit(text)
    except ValueError:
        return None


def _bucket(url: SplitResult) -> Bucket:
    if "@" in url.netloc + url.path:  # A secret key may hold a slash.
        raise ValueError(_NO_SECRETS)
    if not re.fullmatch(r"[A-Za-z0-9._-]{1,255}", url.netloc):
        raise ValueError("must name a bucket after s3://, and any host as ?endpoint=http://HOST")
    given = parse_qsl(url.query, keep_blank_values=True)
    options = dict(given)
    if url.fragment or len(options) < len(given) or options.keys() - {"endpoint", "region"}:
        raise ValueError("takes only the options endpoint and region, each once")
    if "endpoint" in options:
        check_endpoint(options["endpoint"])
    if "region" in options and not re.fullmatch(r"[A-Za-z0-9-]{1,63}", options["region"]):
        raise ValueError("must give the region in letters, digits and hyphens")
    parts = [part for part in unquote(url.path).split("/") if part]
    if {".", ".."} & set(parts):
        raise ValueError("must have no . or .. in its prefix")
    return Bucket(url.netloc, "".join(f"{part}/" for part in parts), **options)
