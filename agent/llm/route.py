"""The way to a server: the proxy and the certificates that the shell names, by the HTTP library's rules."""

import contextlib
import functools
import os
import re
import ssl

import httpx2
from httpx2._utils import URLPattern, get_environment_proxies

from curiosity_bt.common.errors import InputError

MAX_BODY_BYTES = 256 * 1024


class Route(httpx2.AsyncHTTPTransport):
    """Making it opens no connection, and raises `InputError` if the shell's settings allow none.

    Left to itself, the library sets up every proxy in the shell, and fails on one that does not apply.
    """

    def __init__(self, url: httpx2.URL) -> None:
        proxies = {URLPattern(pattern): proxy for pattern, proxy in get_environment_proxies().items()}
        pattern = min((each for each in proxies if each.matches(url)), default=None)
        proxy = proxies[pattern] if pattern else None
        name = f"{pattern.scheme or 'all'}_proxy" if pattern and proxy else ""
        self.proxy_variable = name if os.environ.get(name) else name.upper()
        """Empty if there is no proxy. Messages name only this, since its value may hold a password."""
        certificates = ("SSL_CERT_FILE", "SSL_CERT_DIR") if url.scheme == "https" else ()
        try:
            super().__init__(
                proxy=proxy and re.sub("^socks:", "socks5:", proxy.strip()),  # As desktop settings write it.
                verify=_ssl_context(*map(os.environ.get, certificates)),
            )
        except OSError as error:
            file = os.environ.get("SSL_CERT_FILE")
            raise InputError(f"SSL_CERT_FILE names {file}, which cannot be read: {error}.") from None
        except (ImportError, ValueError, httpx2.InvalidURL) as error:
            problem = (
                "names a SOCKS proxy, which needs: pip install socksio"
                if isinstance(error, ImportError)
                else "must be the URL of an HTTP or SOCKS 5 proxy, such as http://127.0.0.1:3128"
            )
            raise InputError(
                f"{self.proxy_variable} {problem}. To reach the model directly, add {url.host} to NO_PROXY."
            ) from None

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        """A body ends one byte past the limit. The SDK would read all of it, however large."""
        response, body = await super().handle_async_request(request), b""
        try:
            async with contextlib.aclosing(response), contextlib.aclosing(response.aiter_bytes()) as chunks:
                async for chunk in chunks:
                    if len(body := body + chunk) > MAX_BODY_BYTES:
                        break
        except httpx2.RequestError:
            if response.is_success:  # An error's status counts even if its body is lost.
                raise
        response.headers.pop("content-encoding", None)
        return httpx2.Response(
            response.status_code, headers=response.headers, content=body[: MAX_BODY_BYTES + 1]
        )


@functools.lru_cache(maxsize=4)
def _ssl_context(*certificates: str | None) -> ssl.SSLContext:
    """Making one takes longer than the rest of a request. With no arguments, it ignores the environment."""
    return httpx2.create_ssl_context(trust_env=bool(certificates))
