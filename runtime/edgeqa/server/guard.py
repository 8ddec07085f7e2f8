"""Who may talk to the server. These are private documents, and any web page can send requests to localhost."""

import hmac

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_ADDRESS_BYTES = 8192
_COOKIE = "edgeqa-token"
_HEADERS = {
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
    "img-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


def refusal(status: int, reason: str) -> Response:
    return JSONResponse({"error": reason}, status, {"retry-after": "1"} if status == 503 else None)


class Guard:
    """`hosts` are the names that the server answers to; None takes any, and is only for use with a token."""

    def __init__(self, app: ASGIApp, hosts: set[str] | None, token: str | None) -> None:
        self._app, self._hosts, self._token = app, hosts, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await (self._intercept(Request(scope)) or self._app)(scope, receive, with_headers)

    def _intercept(self, request: Request) -> Response | None:
        headers, host = request.headers, request.headers.get("host", "").lower()
        if self._hosts is not None and host.rsplit(":", 1 - host.endswith("]"))[0] not in self._hosts:
            return refusal(403, "this server answers only to localhost")
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site") and request.scope["path"] != "/"
        if foreign or headers.get("origin", f"://{host}").lower().partition("://")[2] != host:
            return refusal(403, "requests from other sites are refused")
        if len(request.scope["query_string"]) + len(request.scope["path"]) > MAX_ADDRESS_BYTES:
            return refusal(414, f"the address is longer than the limit of {MAX_ADDRESS_BYTES:,} bytes")
        if headers.get("content-length", "0") != "0" or "transfer-encoding" in headers:
            return refusal(413, "requests have no body here: use GET, with parameters in the address")
        if self._token is None:
            return None
        if request.scope["path"] == "/" and self._is_token(request.query_params.get("token", "")):
            response = RedirectResponse("/", 303)
            response.set_cookie(_COOKIE, self._token, httponly=True, samesite="lax")
            return response
        presented = headers.get("authorization", "").removeprefix("Bearer ") or request.cookies.get(_COOKIE, "")
        return None if self._is_token(presented) else refusal(401, "this server needs its token")

    def _is_token(self, presented: str) -> bool:
        return hmac.compare_digest(presented.encode(), (self._token or "").encode())
