"""Secrets may travel unencrypted only to this machine."""

from ipaddress import ip_address


def is_loopback(host: str | None) -> bool:
    """No name is looked up, so of names only "localhost" counts."""
    try:
        return ip_address(host or "").is_loopback
    except ValueError:
        return host == "localhost"
