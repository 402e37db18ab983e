"""What every request must pass: the Host, the Origin, the token and the size limit."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from fastapi.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 64_000_000  # bytes
TOO_LARGE = f"The file is larger than {LARGEST_BODY // 1_000_000} MB; reduce it, or put it in an indexed folder."
HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'self'; img-src 'self' data:; style-src-attr 'unsafe-inline';"
        b" base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


def is_loopback(host: str | None) -> bool:
    """Whether a name or an address can only mean this computer."""
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


class Guard:
    """ASGI middleware. With a token, any Host is served; without one, only loopback's names, against DNS rebinding."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def limited() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > LARGEST_BODY:
                raise HTTPException(413, TOO_LARGE)
            return message

        async def hardened(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = [*message["headers"], *HEADERS]
                if all(name != b"cache-control" for name, _ in headers):
                    headers.append((b"cache-control", b"no-cache"))
                message["headers"] = headers
            await send(message)

        await (self._interception(Request(scope)) or self._app)(scope, limited, hardened)

    def _interception(self, request: Request) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if not self._token and not is_loopback(_name_in(host)):
            return _refusal(403, "This app answers only as localhost; open the address that “motifind serve” printed.")
        at_home = request.scope["path"] == "/"  # a link from anywhere may lead there
        foreign = request.headers.get("sec-fetch-site") in ("cross-site", "same-site") and not at_home
        if foreign or origin not in (None, f"http://{host}", f"https://{host}"):
            return _refusal(403, "Pages of other sites may not use this app.")
        if self._token:
            cookie = f"motifind-{request.scope['server'][1]}"  # cookies ignore ports
            if at_home and self._accepts(request.query_params.get("token")):
                welcome = RedirectResponse("./", 303)
                welcome.set_cookie(cookie, self._token, httponly=True, samesite="lax")
                return welcome
            bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
            if not (self._accepts(bearer) or self._accepts(request.cookies.get(cookie))):
                return _refusal(401, "A token is needed; open the whole address that “motifind serve” printed.")
        length = request.headers.get("content-length", "")
        return _refusal(413, TOO_LARGE) if length.isdecimal() and int(length) > LARGEST_BODY else None

    def _accepts(self, offered: str | None) -> bool:
        return secrets.compare_digest((offered or "").encode(errors="replace"), (self._token or "").encode())


def _name_in(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"detail": message}, status)
