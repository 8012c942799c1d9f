"""One file over HTTP, with each way that it can fail put in plain words."""

import re
from pathlib import Path

import pooch
import requests

from foldwise.errors import InputError

TIMEOUT_SECONDS = 30
CHUNK_BYTES = 1 << 20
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
        pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=CHUNK_BYTES)(
            url, str(destination), None
        )
    except (requests.RequestException, ValueError) as error:
        raise InputError(_explain(error, shown)) from None
    _require_table(destination, shown)


def _explain(error: Exception, url: str) -> str:
    match error:
        case requests.HTTPError(response=response) if response is not None:
            advice = "Try again later." if response.status_code >= 500 else "Check the address."
            return f"{url} answered {response.status_code} {response.reason}. {advice}"
        case requests.exceptions.ChunkedEncodingError():
            return f"the transfer of {url} was cut short. Run again to retry."
        case requests.Timeout():
            return f"{url} did not answer in {TIMEOUT_SECONDS} s. {OFFLINE_ADVICE}"
        case requests.exceptions.SSLError():
            return f"no secure connection to {url}. Download the file and give its path."
        case requests.ConnectionError():
            return f"no connection to {url}. {OFFLINE_ADVICE}"
    return f"cannot download {url} ({type(error).__name__}). Check the address."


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
