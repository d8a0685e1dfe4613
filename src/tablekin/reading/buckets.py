"""A lake in an S3-compatible store."""

import configparser
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from tablekin.errors import UsageError
from tablekin.reading import files, listing, settings
from tablekin.reading.failures import S3_KEYS, extra, from_store
from tablekin.reading.listing import File
from tablekin.reading.packing import Scratch
from tablekin.reading.sources import Source
from tablekin.reading.table import Opener

RETRIES = {"max_retries": 3, "retry_timeout": timedelta(seconds=20)}


def _profile() -> dict[str, str]:
    """What the AWS command line would find in `~/.aws`, which obstore does not read."""
    name, found = os.environ.get("AWS_PROFILE", "default"), dict[str, str]()
    for variable, default in (("AWS_CONFIG_FILE", "config"), ("AWS_SHARED_CREDENTIALS_FILE", "credentials")):
        parser, path = configparser.RawConfigParser(strict=False), os.environ.get(variable, f"~/.aws/{default}")
        try:
            parser.read(Path(path).expanduser(), encoding="utf-8")
        except (configparser.Error, UnicodeError):
            raise UsageError(f"{path} is not a valid AWS settings file.") from None  # the cause may quote a key
        for section in filter(parser.has_section, (f"profile {name}", name)):
            found |= parser[section]
    return found


def _configuration() -> dict[str, str]:
    profile = _profile()
    environment = {name.lower(): value for name, value in os.environ.items() if name.startswith("AWS_") and value}
    keys = environment if S3_KEYS[0] in environment else profile
    stated = {key: keys.get(key) for key in S3_KEYS} | {
        "aws_region": environment.get("aws_region") or environment.get("aws_default_region") or profile.get("region"),
        "aws_endpoint": environment.get("aws_endpoint_url_s3")
        or environment.get("aws_endpoint_url")
        or environment.get("aws_endpoint")
        or profile.get("endpoint_url"),
    }
    return {key: value for key, value in stated.items() if value}


def _allows_http(configuration: dict[str, str]) -> bool:
    return configuration.get("aws_endpoint", "").startswith("http://")


@lru_cache(maxsize=4)
def _client(bucket: str, stated: tuple[tuple[str, str], ...]) -> Any:
    options = {"allow_http": _allows_http(dict(stated)), "timeout": timedelta(hours=1)}
    store = extra("obstore.store", "s3")
    return store.S3Store(bucket, config=dict(stated), client_options=options, retry_config=RETRIES)


@dataclass(frozen=True)
class Bucket:
    bucket: str
    prefix: str  # empty, or ending with a slash

    @classmethod
    def at(cls, address: str) -> "Bucket":
        bucket, _, prefix = address.partition("://")[2].partition("/")
        if not re.fullmatch(r"[\w.-]+", bucket):
            raise UsageError("Write a bucket as s3://BUCKET/FOLDER. Keys go in AWS_ variables or ~/.aws/credentials.")
        return cls(bucket, f"{prefix.strip('/')}/".lstrip("/"))

    @property
    def label(self) -> str:
        return f"s3://{self.bucket}/{self.prefix}".rstrip("/")

    def identity(self) -> str:
        return ""

    @contextmanager
    def _connected(self) -> Iterator[Any]:
        configuration = _configuration()
        with from_store(configuration):
            yield _client(self.bucket, tuple(configuration.items()))

    def _fetch(self, scratch: Scratch, key: str) -> Path:
        with self._connected() as client:
            return scratch.write(client.get(self.prefix + key).stream(), ".txt" * key.lower().endswith(".txt"))

    def end_of(self, key: str, size: int, *, last: bool = False) -> bytes:
        """The first bytes of an object, or its last."""
        with self._connected() as client:
            return bytes(
                client.get(self.prefix + key, options={"range": {"suffix": size} if last else (0, size)}).bytes()
            )

    def walk(self) -> list[File]:
        with self._connected() as client:
            listed = [
                File(item["path"].removeprefix(self.prefix), item["size"], f"{item['size']}:{item['e_tag']}")
                for page in client.list(self.prefix or None)
                for item in page
            ]
        return [file for file in listed if not any(map(files.is_hidden, file.key.split("/")))]

    def _has(self, key: str) -> bool:
        with self._connected() as client:
            try:
                client.head(self.prefix + key)
            except (FileNotFoundError, extra("obstore.exceptions", "s3").PermissionDeniedError):
                return False
        return True

    def _settings(self, folder: str = "") -> settings.Settings:
        scratch, key = Scratch(), folder + settings.FILE_NAME
        return settings.Settings.parse(self._fetch(scratch, key).read_bytes(), f"{self.label}/{key}")

    def one_file(self, key: str) -> Source | None:
        """An object with the nearest settings above it, found without listing what may be a huge bucket."""
        if not key or not self._has(key):
            return None
        folders = [key[: at + 1] for at in reversed(range(-1, len(key))) if at < 0 or key[at] == "/"]
        folder = next((folder for folder in folders if self._has(folder + settings.FILE_NAME)), None)
        rules = () if folder is None else self._settings(folder).rules(key.removeprefix(folder))
        return Source(key.rpartition("/")[2], self, key, rules=rules)

    def sources(self) -> list[Source]:
        found = self.walk()
        stated = self._settings() if any(file.key == settings.FILE_NAME for file in found) else settings.Settings()
        # Some programs store an empty object for each folder.
        folders = {file.key.rpartition("/")[0] for file in found}
        listed = [file for file in found if listing.is_listed(file.key.rpartition("/")[2]) and file.key not in folders]
        return listing.sources_among(self, listed, stated.rules)

    def openers(self, source: Source, scratch: Scratch) -> Iterator[tuple[str, Opener]]:
        if not source.parts:
            return files.openers(self._fetch(scratch, source.key), source.key, scratch)
        address = f"{self.label}/{source.key}"
        return listing.folder_opener(source, partial(self._fetch, scratch), address, self.storage())

    def storage(self) -> dict[str, str]:
        """The options with which another library reaches the same store."""
        configuration = _configuration()
        return configuration | {"allow_http": str(_allows_http(configuration)).lower()}
