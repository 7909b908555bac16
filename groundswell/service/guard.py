"""What every request must pass: our own host name, no other site's origin, the token, and a limit on its size."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MOST_BYTES = 10 << 20
_TOO_LARGE = f"A request's body may hold up to {MOST_BYTES >> 20} MB."
# These hold no data. The page gets the token from its link's fragment, which no request or log ever carries.
_OPEN = ("/", "/plotly.js", "/openapi.json")
_HEADERS = {
    "cache-control": "no-store",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    "content-security-policy": (
        "default-src 'none'; script-src 'self' 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:; "
        "connect-src 'self'; frame-ancestors 'none'; form-action 'none'"
    ),
}


class Guard:
    """ASGI middleware that lets a request reach `app` only if it passes, and adds the security headers."""

    def __init__(self, app: ASGIApp, token: str) -> None:
        self.app = app
        self._expected = f"Bearer {token}".encode()

    def _find_refusal(self, scope: Scope) -> tuple[int, str] | None:
        """Return the status and the reason, if the request is refused."""
        headers = Headers(scope=scope)
        hosts = [f"{name}:{scope['server'][1]}" for name in ("127.0.0.1", "localhost")]
        if headers.get("host") not in hosts:
            return 403, "The Host header must name this machine."
        if headers.get("origin", f"http://{hosts[0]}") not in [f"http://{host}" for host in hosts]:
            return 403, "Requests from other sites are refused."
        if scope["path"] not in _OPEN and not secrets.compare_digest(
            headers.get("authorization", "").encode("latin-1"), self._expected
        ):
            return 401, "Send the token that `groundswell serve` printed, as `Authorization: Bearer TOKEN`."
        return (413, _TOO_LARGE) if int(headers.get("content-length", 0)) > MOST_BYTES else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Answer with a refusal, or pass the request on."""
        received = 0

        async def receive_up_to_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MOST_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        if scope["type"] == "http":
            refusal = self._find_refusal(scope)
            await (JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self.app)(
                scope, receive_up_to_limit, send_with_headers
            )
