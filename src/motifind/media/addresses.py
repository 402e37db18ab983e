"""Addresses, which name sources in results and in an index. This is text alone: nothing here opens anything.

An address is an absolute path or a URL. A member of an archive lies below the archive, as if that were a folder, and a
canvas follows its manifest after a `#`. Credentials are taken out of an address, and live only in this process.
"""

import os
import re
from collections.abc import Iterator
from urllib.parse import unquote

_REMOTE = re.compile(r"(\w+::)*[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_WEB = re.compile(r"https?://", re.IGNORECASE)
_CANVAS = re.compile(r"(https?://[^#]*|.*?\.json)#(.+)", re.IGNORECASE | re.DOTALL)
# A bucket's secret key may hold slashes, where a web address's password may not.
_LOGIN = re.compile(r"(?:(?<=http://)|(?<=https://))[^/?#\s]*@|(?<=://)[^/:@\s]*:(?!\d+/)[^@\s]*@", re.IGNORECASE)
_SECRET = re.compile(
    r"(?<=[?&])(x-(amz|goog)-[\w-]+|[\w.-]*(token|secret|password|signature|credential|api[_-]?key|accesskeyid)[\w.-]*"
    r"|key|sig|auth\w*|jwt|pwd|pass|policy|expires|key-pair-id|session\w*)=[^&#\s]*&?",
    re.IGNORECASE,
)
_given: dict[str, str] = {}


def is_remote(address: str) -> bool:
    """Whether it is a URL, and no path."""
    return bool(_REMOTE.match(address))


def is_web(address: str) -> bool:
    """Whether it is an http or https URL."""
    return bool(_WEB.match(address))


def without_credentials(text: str) -> str:
    """An address, or a message that holds some, less logins and the parameters that sign a request."""
    text, signed = _SECRET.subn("", _LOGIN.sub("", text))
    return re.sub(r"[?&](?=#|\s|$)", "", text) if signed else text


def public(url: str) -> str:
    """The URL without its credentials, which `with_credentials` gives back for as long as the process lives."""
    if (address := without_credentials(url)) != url:
        _given[address] = url
    return address


def with_credentials(address: str) -> str:
    """The URL as the caller gave it, or with the login that they gave for the same server."""
    if address in _given:
        return _given[address]
    scheme, _, rest = address.partition("://")
    for known, url in list(_given.items()):
        if known.split("/")[:3] == address.split("/")[:3] and (found := _LOGIN.search(url)):
            return f"{scheme}://{found[0]}{rest}"
    return address


def split_login(url: str) -> tuple[str, tuple[str, str] | None]:
    """The URL without its login, and the user's name and password if it had one."""
    if not (found := _LOGIN.search(url)):
        return url, None
    user, _, password = found[0][:-1].partition(":")
    return _LOGIN.sub("", url, 1), (unquote(user), unquote(password))


def canvas_of(address: str) -> tuple[str, str] | None:
    """For a IIIF canvas, its manifest's address and its own id."""
    found = _CANVAS.fullmatch(address)
    return (found[1], found[2]) if found else None


def parent(address: str) -> str:
    """The folder, archive or manifest that holds it. The top is its own parent."""
    if "#" in address and (canvas := canvas_of(address)):
        return canvas[0]
    if is_remote(address):
        return address if (above := address.rpartition("/")[0]).endswith("/") else above
    return os.path.split(address)[0]


def ancestry(address: str) -> Iterator[str]:
    """The address, and then all that hold it, from the nearest."""
    yield address
    while address != (address := parent(address)):
        yield address


def suffix(address: str) -> str:
    """The last part of its name, in lower case and with the dot, or nothing."""
    name = re.split(r"[/\\]", re.split("[?#]", address)[0] if is_web(address) else address)[-1]
    return name[name.rfind(".") :].lower() if "." in name[1:] else ""
