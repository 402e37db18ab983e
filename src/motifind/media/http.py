"""Requests over http and https. What a document from elsewhere names cannot lead into a private network."""

import contextlib
import functools
import ipaddress
import logging
import socket
import urllib.request
from collections.abc import Iterator, Mapping
from typing import IO
from urllib.parse import urljoin

import urllib3

from motifind.media import addresses, patience
from motifind.media.addressed import Status
from motifind.media.patience import BusyError, DownloadError

CONNECTIONS = 4  # to one host, from one process
REDIRECTS = 8
TIMEOUT = urllib3.Timeout(connect=15, read=60)
_BUSY = {408, 429, 500, 502, 503, 504}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")

Reach = frozenset[str] | None
"""The private IP addresses that a request may go to. None for an address of the caller's, which is free."""


class RefusedError(DownloadError):
    """The server answered that it will not give this."""


def is_public(ip: str) -> bool:
    """Whether an IP address belongs to the internet, and not to this machine, its network or a cloud's own services."""
    address = ipaddress.ip_address(ip)
    if isinstance(address, ipaddress.IPv6Address):
        translated = ipaddress.IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        address = address.ipv4_mapped or address.sixtofour or translated or address
    return address.is_global and not address.is_multicast


def status(url: str) -> tuple[Status, bool]:
    """A file's size and version, and whether its server sends parts. It asks for one byte, as some refuse HEAD."""

    def attempt() -> tuple[Status, bool]:
        with _requested(url, None, {"Range": "bytes=0-0"}) as (response, _):
            headers, partial = response.headers, response.status == 206
            size = headers.get("Content-Range", "").rpartition("/")[2] if partial else headers.get("Content-Length", "")
            if partial:
                response.read(1)
        return Status(int(size) if size.isdecimal() else 0, f"{size}:{_version(headers)}"), partial

    return patience.server(url, CONNECTIONS).ask(attempt)


def copy(url: str, sink: IO[bytes], limit: int, reach: Reach = None, span: range | None = None) -> frozenset[str]:
    """Download a file, or a `span` of its bytes, into an empty sink. Returns the reach of what the file names."""
    version = ""

    def attempt() -> frozenset[str]:
        nonlocal version
        if not version:  # nothing would show that the rest belongs to the same file
            sink.truncate(sink.seek(0))
        wanted = f"{span.start + sink.tell()}-{span.stop - 1}" if span else f"{sink.tell()}-"
        headers = {"Range": f"bytes={wanted}"} if span or sink.tell() else {}
        with _requested(url, reach, headers | ({"If-Range": version} if sink.tell() else {})) as (response, home):
            if response.status != 206:
                if span:
                    raise DownloadError("It changed while it was being downloaded.")
                sink.truncate(sink.seek(0))
            version = "" if "Content-Encoding" in response.headers else _version(response.headers)
            _check_size(sink.tell() + (response.length_remaining or 0), limit)
            while block := response.read1(1 << 18):
                sink.write(block)
                _check_size(sink.tell(), limit)
            return home

    return patience.server(url, CONNECTIONS).ask(attempt, sink.tell)


def _version(headers: Mapping[str, str]) -> str:
    return headers.get("ETag") or headers.get("Last-Modified", "")


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise DownloadError(f"It has more than the limit of {limit:,} bytes.")


@contextlib.contextmanager
def _requested(
    url: str, reach: Reach, headers: dict[str, str]
) -> Iterator[tuple[urllib3.BaseHTTPResponse, frozenset[str]]]:
    """The answer after any redirects, each of which is guarded; and the private address that it came from, if any."""
    try:
        for _ in range(REDIRECTS):
            response, ip = _answer(url, reach, headers)
            home = frozenset([] if ip is None or is_public(ip) else [ip])
            try:
                if not (location := response.get_redirect_location()):
                    _check_answer(response)
                    yield response, home
                    return
            finally:
                response.close()  # one that was read to its end has given its connection back already
                response.release_conn()
            url = urljoin(addresses.split_login(url)[0], location)
            if reach is None and not home:  # no server on the internet may lead into a private network
                reach = home
    except (urllib3.exceptions.SSLError, urllib3.exceptions.DecodeError, ValueError) as error:
        raise DownloadError(f"It cannot be downloaded: {error}.") from None
    except urllib3.exceptions.HTTPError as error:
        silent = isinstance(error, urllib3.exceptions.TimeoutError)
        raise BusyError("Its server does not answer." if silent else "The connection to its server broke.") from None
    raise DownloadError("Its server redirects without end.")


def _check_answer(response: urllib3.BaseHTTPResponse) -> None:
    said = f"Its server answered {response.status} {response.reason or ''}".strip()
    if response.status in _BUSY:
        error = BusyError(f"{said}.")
        with contextlib.suppress(urllib3.exceptions.InvalidHeader):
            error.pause = urllib3.Retry(0).get_retry_after(response) or 0
        raise error
    if response.status not in (200, 206):
        raise RefusedError(f"{said}{'; it needs credentials' * (response.status == 401)}.")


def _answer(url: str, reach: Reach, headers: dict[str, str]) -> tuple[urllib3.BaseHTTPResponse, str | None]:
    """It connects to the very IP address that was checked, so a name cannot resolve to another in between."""
    if not addresses.is_web(url):
        raise DownloadError("Only http and https addresses are followed.")
    url, login = addresses.split_login(addresses.with_credentials(url))
    parts = urllib3.util.parse_url(url)
    host, scheme = (parts.host or "").strip("[]"), parts.scheme or ""
    headers = headers | urllib3.make_headers(user_agent="motifind", basic_auth=login and ":".join(login))
    proxy = None if urllib.request.proxy_bypass(host) else urllib.request.getproxies().get(scheme)
    try:
        found = list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))
    except socket.gaierror:
        if not proxy:
            raise DownloadError(f"The name {host} is unknown; check the address and the network.") from None
        found = []
    if found and not (found := [ip for ip in found if reach is None or ip in reach or is_public(ip)]):
        raise DownloadError(f"It lies on a private address, {host}, and what names it does not lie there.")
    if proxy and all(map(is_public, found)):
        return _pools(proxy).urlopen("GET", url, False, headers=headers, preload_content=False), None
    for ip in found:
        pool = _pools(None).connection_from_host(
            ip, parts.port, scheme, {"server_hostname": host} if scheme == "https" else None
        )
        try:
            named = headers | {"Host": parts.netloc or ""}
            return pool.urlopen("GET", parts.request_uri, None, named, False, False, preload_content=False), ip
        except urllib3.exceptions.ConnectTimeoutError:
            if ip == found[-1]:
                raise
    raise AssertionError


@functools.cache
def _pools(proxy: str | None) -> urllib3.PoolManager:
    if proxy is None:
        return urllib3.PoolManager(maxsize=CONNECTIONS, timeout=TIMEOUT, retries=False)
    proxy, login = addresses.split_login(proxy)
    headers = urllib3.make_headers(proxy_basic_auth=login and ":".join(login))
    return urllib3.ProxyManager(proxy, proxy_headers=headers, maxsize=CONNECTIONS, timeout=TIMEOUT, retries=False)


def _scrubbed(record: logging.LogRecord) -> bool:
    """urllib3 logs each request's path with its query, which may be signed."""
    record.msg, record.args = addresses.without_credentials(record.getMessage()), ()
    return True


logging.getLogger("urllib3.connectionpool").addFilter(_scrubbed)
