"""What the shell says about the way to a server: its proxy, and the certificates to trust."""

import contextlib
import importlib.util
import ipaddress
import os
import urllib.request
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from curiosity_bt.common.errors import InputError


@dataclass(frozen=True)
class Proxy:
    variable: str
    url: str = field(repr=False)
    """It may hold a password, so a message names only the variable."""


def proxy_for(url: str) -> Proxy | None:
    """The one proxy that applies to `url`. The HTTP library would also fail on those that do not."""
    proxies = urllib.request.getproxies()
    kind = next((kind for kind in (urlsplit(url).scheme, "all") if proxies.get(kind)), None)
    if kind is None or _is_exempt(url, proxies.get("no", "")):
        return None
    variable = f"{kind}_proxy" if os.environ.get(f"{kind}_proxy") else f"{kind}_proxy".upper()
    scheme, _, address = proxies[kind].strip().rpartition("://")
    # Desktop settings write socks:// for SOCKS 5.
    return Proxy(variable, f"{'socks5' if scheme == 'socks' else scheme.lower() or 'http'}://{address}")


def check_route(url: str) -> None:
    """Raises `InputError`, naming the variable, if the shell's settings allow no request to `url`."""
    if (proxy := proxy_for(url)) and (problem := _problem(proxy)):
        raise InputError(
            f"{proxy.variable} {problem}. To reach the model directly, "
            f"add {urlsplit(url).hostname} to NO_PROXY."
        )
    certificates = os.environ.get("SSL_CERT_FILE")
    if urlsplit(url).scheme == "https" and certificates and not os.path.isfile(certificates):
        raise InputError(f"SSL_CERT_FILE names {certificates}, which is no file. Fix it, or unset it.")


def is_url(text: str, *schemes: str) -> bool:
    try:
        parts = urlsplit(text)
        return parts.scheme in schemes and bool(parts.hostname) and parts.port != 0 and text.isprintable()
    except ValueError:
        return False


def _problem(proxy: Proxy) -> str | None:
    if not is_url(proxy.url, "http", "https", "socks5", "socks5h"):
        return "must be the URL of an HTTP or SOCKS 5 proxy, such as http://127.0.0.1:3128"
    if proxy.url.startswith("socks") and importlib.util.find_spec("socksio") is None:
        return "names a SOCKS proxy, which needs: pip install socksio"
    return None


def _is_exempt(url: str, no_proxy: str) -> bool:
    parts = urlsplit(url)
    entries = [entry.rpartition("://")[2] for entry in no_proxy.replace(",", " ").split()]
    for entry in entries:
        with contextlib.suppress(ValueError):  # The host or the entry is a name.
            if ipaddress.ip_address(parts.hostname or "") in ipaddress.ip_network(entry, strict=False):
                return True
    host, names = parts.netloc.rpartition("@")[2], ",".join(entry.strip("*/") for entry in entries)
    is_named = urllib.request.proxy_bypass_environment(host, {"no": names})  # type: ignore[attr-defined]
    return "*" in entries or bool(is_named)
