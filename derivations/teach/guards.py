"""What keeps other sites and other machines away from the server."""

from __future__ import annotations

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK = "127.0.0.1"
HOSTS = (LOOPBACK, "localhost")
_HEADERS = {
    # MathML carries styles in its attributes. Scripts come only from our own files.
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def _is_foreign(headers: Headers) -> bool:
    """Whether another site sent the request. It may link to a lesson, and no more."""
    own = f"http://{headers.get('host')}"
    if headers.get("origin", own) != own:
        return True
    elsewhere = headers.get("sec-fetch-site", "none") not in ("none", "same-origin")
    return elsewhere and headers.get("sec-fetch-dest") != "document"


class SameOrigin:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refused = scope["type"] == "http" and _is_foreign(Headers(scope=scope))
        app = (
            PlainTextResponse("Only the lesson's own pages may ask this.", 403)
            if refused
            else self.app
        )
        await app(scope, receive, send_guarded)
