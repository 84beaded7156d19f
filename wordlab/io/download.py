"""Downloading a file and checking its hash. It goes through the proxy that HTTPS_PROXY names, if any."""

from collections.abc import Iterable
from pathlib import Path


def download(urls: Iterable[str], target: Path, sha256: str | None) -> None:
    """Write the first of `urls` that arrives whole, with that hash, or raise an OSError that says why not.

    A failure may leave part of a file, so `target` should be a staged path.
    """
    import pooch
    from requests import RequestException

    failures = []
    for url in urls:
        try:
            pooch.HTTPDownloader(timeout=30)(url, str(target), None)
        except RequestException as error:
            failures.append(f"  {url}: {error}")
            continue
        found = pooch.file_hash(str(target), alg="sha256")
        if sha256 in (found, None):
            return
        failures.append(f"  {url}: its SHA-256 is {found}, not {sha256}")
    raise ConnectionError("\n".join(failures))
