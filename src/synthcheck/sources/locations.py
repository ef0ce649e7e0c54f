"""Where a file is: at a local path, or at a URL, which offers the same few methods."""

import base64
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any
from urllib.parse import parse_qsl, quote, unquote, urlencode

from synthcheck.errors import InputError
from synthcheck.output import scratch_file

URL = re.compile(
    r"(?P<scheme>(?P<has_port>https?|hdfs)|[a-z][a-z0-9+]+)://"
    r"(?:(?P<user>[^/:]*:(?(has_port)(?!\d+/)).*|[^/?]*)@)?"  # A secret key may hold a slash.
    r"(?P<host>[^/?]*)(?P<path>.*?)(?:\?(?P<query>.*))?",
    re.IGNORECASE | re.DOTALL,
)
WEB = ("http", "https")
AZURE = ("abfs", "abfss", "az", "azure", "adl")
TIMEOUT_SECONDS = 60


@dataclass(frozen=True, repr=False)
class _Store:
    """A bucket or a web server. `user` and `query` may be secret."""

    scheme: str
    host: str
    user: str
    query: str

    @cached_property
    def filesystem(self) -> tuple[Any, str]:
        """PyArrow's client for the bucket, and the bucket's path in it."""
        from pyarrow import fs

        if self.scheme in AZURE and "@" not in self.host:
            setting = {n: os.getenv(f"AZURE_STORAGE_{n.upper()}") for n in _AZURE_SETTINGS}
            return fs.AzureFileSystem(setting.pop("account_name") or "", **setting), self.host
        scheme, options = self.scheme, dict(parse_qsl(self.query))
        if scheme in ("s3", "s3a"):
            scheme, options = "s3", _s3_settings() | options
        user = f"{quote(self.user, safe=':%')}@" if self.user else ""
        try:
            return fs.FileSystem.from_uri(f"{scheme}://{user}{self.host}?{urlencode(options)}")
        except ValueError, ImportError:
            raise InputError(
                f"Cannot open {self.scheme}://{self.host}: its scheme or its options are not "
                "known. Use s3://, gs://, abfs://, hdfs:// or https://."
            ) from None


_AZURE_SETTINGS = ("account_name", "account_key", "sas_token")


def _s3_settings() -> dict[str, str]:
    """Read the variables that Polars reads, so that both clients ask the same server."""
    found = {
        "region": os.getenv("AWS_REGION") or os.getenv("AWS_DEFAULT_REGION"),
        "endpoint_override": os.getenv("AWS_ENDPOINT_URL") or os.getenv("AWS_ENDPOINT"),
    }
    return {name: value for name, value in found.items() if value}


class Remote:
    """A file or a folder at a URL. As text, it is the URL without any password or signature."""

    def __init__(self, store: _Store, key: PurePosixPath, info: Any = None) -> None:
        self._store, self._key, self._known = store, key, info
        self._copy: Path | None = None
        self.name, self.stem, self.suffix = key.name, key.stem, key.suffix
        self.parts = (f"{store.scheme}://{store.host}", *key.parts[1:])

    def __str__(self) -> str:
        return "/".join(self.parts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Remote) and self.parts == other.parts

    def __hash__(self) -> int:
        return hash(self.parts)

    def __truediv__(self, name: str) -> Remote:
        return Remote(self._store, self._key / name)

    @property
    def parent(self) -> Remote:
        """The folder above. That of a bucket is the bucket."""
        return Remote(self._store, self._key.parent)

    @property
    def on_web(self) -> bool:
        """Whether it is on a web server, which has no folders."""
        return self._store.scheme in WEB

    @property
    def is_plain(self) -> bool:
        """Whether its text alone leads other readers to it, with their own credentials."""
        store = self._store
        return not (self.on_web or store.user or store.query or store.scheme == "hdfs")

    @property
    def _address(self) -> tuple[Any, str]:
        filesystem, bucket = self._store.filesystem
        return filesystem, f"{bucket}{self._key}".rstrip("/")

    @property
    def _info(self) -> Any:
        if self._known is None:
            filesystem, path = self._address
            self._known = filesystem.get_file_info(path)
        return self._known

    def is_file(self) -> bool:
        """As for a path. A web server tells only when the file is fetched."""
        return self.on_web or self._info.is_file

    def is_dir(self) -> bool:
        """As for a path."""
        return not self.on_web and self._info.type.name == "Directory"

    def exists(self) -> bool:
        """As for a path."""
        return self.is_file() or self.is_dir()

    def iterdir(self) -> Iterator[Remote]:
        """As for a path."""
        return iter(self._entries)

    @cached_property
    def _entries(self) -> list[Remote]:
        from pyarrow.fs import FileSelector

        filesystem, path = self._address
        found = filesystem.get_file_info(FileSelector(path))
        return [Remote(self._store, self._key / info.base_name, info) for info in found]

    def size(self) -> int:
        """Give the file's size in bytes."""
        return self.copy().stat().st_size if self.on_web else self._info.size

    def open(self, mode: str = "rb") -> IO[bytes]:
        """Open the local copy, or without one read ranges of the file where it is."""
        if self.on_web or self._copy:
            return self.copy().open("rb")
        filesystem, path = self._address
        return filesystem.open_input_file(path)

    def copy(self) -> Path:
        """Download the file, once, to a private temporary one."""
        if self._copy is None:
            copy = scratch_file()
            with self._request() if self.on_web else self.open() as source, copy.open("wb") as out:
                shutil.copyfileobj(source, out, 1 << 23)
                if getattr(source, "length", None):  # What the server announced and did not send.
                    raise InputError(f"Cannot read {self}: the download broke off. Try again.")
            self._copy = copy
        return self._copy

    def _request(self) -> Any:
        from http.client import HTTPException
        from urllib.error import HTTPError
        from urllib.request import Request, urlopen

        store = self._store
        url = quote(
            f"{self}?{store.query}" if store.query else str(self), safe="%/:=&?+@,;!$'()*[]"
        )
        try:
            request = Request(url)
            if store.user:
                login = unquote(store.user if ":" in store.user else f"{store.user}:")
                token = base64.b64encode(login.encode()).decode()
                request.add_unredirected_header("Authorization", f"Basic {token}")
            return urlopen(request, timeout=TIMEOUT_SECONDS)
        except HTTPError as error:
            error.close()
            if error.code == 404:
                raise absent(self) from None
            problem = _DENIED if error.code in (401, 403) else f"the server answered {error.code}."
        except OSError, ValueError, HTTPException:
            problem = _UNREACHABLE
        raise InputError(f"Cannot read {self}: {problem}")


Location = Path | Remote


def locate(given: str | os.PathLike[str]) -> Location:
    """Take what the user typed for a path or a URL. Nothing is read yet."""
    url = URL.fullmatch(os.fspath(given))
    if url is None:
        return Path(given)
    scheme, _, user, host, path, query = (part or "" for part in url.groups())
    scheme = scheme.lower()
    if scheme == "file":
        return Path(unquote(host.removeprefix("localhost") + path))
    if scheme in AZURE and user and ":" not in user:  # That is the container.
        user, host = "", f"{user}@{host}"
    if scheme in WEB:
        path, query = path.partition("#")[0], query.partition("#")[0]
    elif query and "=" not in query:  # That is a wildcard.
        path, query = f"{path}?{query}", ""
    return Remote(_Store(scheme, host, user, query), PurePosixPath(path or "/"))


def shown(given: str | os.PathLike[str]) -> str:
    """Write a path as it was typed, and a URL without its secrets.

    >>> shown("https://me:pass/word@example.org/t.csv?signature=1"), shown("./t.csv")
    ('https://example.org/t.csv', './t.csv')
    """
    text = os.fspath(given)
    return str(locate(text)) if URL.fullmatch(text) else text


def size_of(file: Location) -> int:
    """Give a file's size in bytes."""
    return file.size() if isinstance(file, Remote) else file.stat().st_size


def absent(label: object) -> InputError:
    """Describe a path that leads nowhere."""
    return InputError(f"{label} does not exist. Check the path.")


_DENIED = "access was denied. Check the credentials."
_UNREACHABLE = "the server could not be reached. Check the address and the network."
_REMOTE_PROBLEMS = {
    r"access.?denied|forbidden|unauthori[sz]ed|credential|signature|invalid.?access": _DENIED,
    r"network.?connection|error sending request|timed? ?out|could not resolve": _UNREACHABLE,
    r"aws error|object.?store|google::cloud|azure": "the store refused the request. Check the "
    "address, the region and the credentials.",
}


def remote_problem(message: str) -> str | None:
    """Put a store's error in our own words, since its own may quote a secret."""
    return next((say for sign, say in _REMOTE_PROBLEMS.items() if re.search(sign, message)), None)
