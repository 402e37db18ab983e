"""Objects in S3, and on the other file systems that fsspec knows. Each finds its credentials as its library does."""

import contextlib
import functools
from collections.abc import Iterator, Mapping
from typing import IO, Any

from motifind.media import addresses, patience
from motifind.media.addressed import Status
from motifind.media.patience import BusyError, DownloadError

CONNECTIONS = 16  # to one bucket, from one process: at 100 ms a request, 160 files a second
BLOCK = 8 << 20  # bytes of one request, and the most that a broken connection loses
_VERSIONS = ("ETag", "etag", "md5Hash", "generation", "sha", "mtime", "LastModified", "modify", "updated", "created")
_LASTING = (FileNotFoundError, PermissionError, IsADirectoryError)


def listing(address: str) -> dict[str, Status]:
    """The files at any depth below an address, by their paths from it; or the file that it names, under ""."""
    system, path = _located(address)
    with _explained(address):
        found = system.find(path, detail=True)
        found = found if found or not system.isfile(path) else {path: system.info(path)}
    below = {name.removeprefix(path).lstrip("/"): facts for name, facts in found.items()}
    return {name: _status(facts) for name, facts in below.items() if facts.get("type") == "file"}


def status(address: str) -> Status:
    """An object's size and version."""
    system, path = _located(address)

    def attempt() -> Status:
        with _explained(address):
            return _status(system.info(path))

    return patience.server(address, CONNECTIONS).ask(attempt, once=True)


def copy(address: str, sink: IO[bytes], span: range) -> None:
    """Download a span of an object's bytes into an empty sink."""
    system, path = _located(address)

    def attempt() -> None:
        while (start := span.start + sink.tell()) < span.stop:
            with _explained(address):
                block = system.cat_file(path, start=start, end=min(start + BLOCK, span.stop))
            if not block:
                raise DownloadError("It changed while it was being downloaded.")
            sink.write(block)

    patience.server(address, CONNECTIONS).ask(attempt, sink.tell)


def _status(facts: Mapping[str, Any]) -> Status:
    size = facts.get("size") or 0
    return Status(size, f"{size}:{next((facts[key] for key in _VERSIONS if facts.get(key)), '')}")


def _located(address: str) -> tuple[Any, str]:
    if "::" in address.partition("://")[0]:
        raise DownloadError("A chain of fsspec addresses is not read; give the last one alone.")
    server = "/".join(address.split("/")[:3])
    system = _system(addresses.with_credentials(address).removesuffix(address.removeprefix(server)))
    return system, system._strip_protocol(address)


@functools.lru_cache(32)
def _system(server: str) -> Any:
    plain, login = addresses.split_login(server)
    with _explained(server):
        import fsspec

        if not server.startswith("s3"):
            return fsspec.url_to_fs(server, use_listings_cache=False)[0]
        pool = {"max_pool_connections": CONNECTIONS} | fsspec.config.conf.get("s3", {}).get("config_kwargs", {})
        keys = {"key": login[0], "secret": login[1]} if login else {}  # s3fs takes no login from an address
        return fsspec.url_to_fs(plain, use_listings_cache=False, config_kwargs=pool, **keys)[0]


@contextlib.contextmanager
def _explained(address: str) -> Iterator[None]:
    """Each file system raises exceptions of its own. None is chained, since it may quote credentials."""
    try:
        yield
    except ImportError as error:
        if address.startswith("s3") or error.name == "fsspec":
            raise DownloadError('It needs the extra `buckets`; install it with `pip install ".[buckets]"`.') from None
        raise DownloadError(f"Its file system is not installed: {error}.") from None
    except FileNotFoundError:
        raise DownloadError("No such object.") from None
    except Warning:
        raise
    except Exception as error:
        cause = (str(error) or type(error).__name__).strip().rstrip(".")
        for secret in filter(None, addresses.split_login(addresses.with_credentials(address))[1] or ()):
            cause = cause.replace(secret, "...")
        passing = isinstance(error, OSError) or "Connection" in type(error).__name__
        kind = BusyError if passing and not isinstance(error, _LASTING) else DownloadError
        raise kind(f"It cannot be downloaded: {cause}.") from None
