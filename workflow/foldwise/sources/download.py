"""One file over HTTP, with each way that it can fail put in plain words."""

import gzip
import re
import shutil
import zlib
from pathlib import Path

import requests
from requests.adapters import HTTPAdapter
from urllib3 import Retry
from urllib3.exceptions import HTTPError as TransferError

from foldwise.errors import InputError

TIMEOUT_SECONDS = 30
PAUSE_SECONDS = 1.0  # it doubles with each retry
OFFLINE_ADVICE = "Check the network, or put the file in the mirror folder."
WEB_PAGE = re.compile(
    rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<(!doctype\s+html|!--|(html|head|body|meta|script)[\s>])",
    re.IGNORECASE,
)


def download(url: str, destination: Path) -> None:
    """Write what `url` serves to `destination`. After an error, the caller discards the file."""
    # Passwords and signed queries stay out of the logs.
    shown = re.sub(r"(?<=://)[^/]*@|\?.*", "", url)
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(
            f"{shown} is not an http or https address. Download the file and give its path."
        )
    try:
        _save(url, destination)
    except (
        requests.RequestException,
        TransferError,
        EOFError,
        zlib.error,
        gzip.BadGzipFile,
        ValueError,
    ) as error:
        raise InputError(_explain(error, shown)) from None
    _require_table(destination, shown)


def _save(url: str, destination: Path) -> None:
    retry = Retry(
        status=3,
        connect=0,
        read=False,
        other=0,
        status_forcelist=(429, 500, 502, 503, 504),
        backoff_factor=PAUSE_SECONDS,
        raise_on_status=False,
        retry_after_max=TIMEOUT_SECONDS,
    )
    with requests.Session() as session, destination.open("wb") as file:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        answer = session.get(
            url, headers={"Accept-Encoding": "gzip"}, stream=True, timeout=TIMEOUT_SECONDS
        )
        answer.raise_for_status()
        # Unlike urllib3, the gzip module notices a stream that ends early.
        packed = answer.headers.get("Content-Encoding", "").lower() in ("gzip", "x-gzip")
        shutil.copyfileobj(gzip.GzipFile(fileobj=answer.raw) if packed else answer.raw, file)


def _explain(error: Exception, url: str) -> str:
    match error:
        case requests.HTTPError(response=response) if response is not None:
            busy = response.status_code >= 500 or response.status_code == 429
            advice = "Try again later." if busy else "Check the address."
            return f"{url} answered {response.status_code} {response.reason}. {advice}"
        case requests.Timeout():
            return f"{url} did not answer in {TIMEOUT_SECONDS} s. {OFFLINE_ADVICE}"
        case requests.exceptions.SSLError():
            return f"no secure connection to {url}. Download the file and give its path."
        case requests.ConnectionError():
            return f"no connection to {url}. {OFFLINE_ADVICE}"
        case requests.RequestException() | ValueError():
            return f"cannot download {url} ({type(error).__name__}). Check the address."
    return f"the transfer of {url} was cut short. Run again to retry."


def _require_table(path: Path, url: str) -> None:
    with path.open("rb") as file:
        start = file.read(4096)
    if not start:
        raise InputError(f"{url} sent an empty file. Check the address.")
    if WEB_PAGE.match(start):
        raise InputError(
            f"{url} is a web page, not a table. Use the address of the file itself, "
            "often behind a 'Raw' or 'Download' link."
        )
