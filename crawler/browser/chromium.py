"""Where Chromium is, and the options that take its network away."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import platformdirs

NOT_INSTALLED = "it needs a browser, which is not installed (the browser extra and Chromium)"

_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
)

# Whatever is not intercepted (WebSocket, WebRTC, preconnect, Chromium's own calls) goes to a proxy that has no address.
OPTIONS = (
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",  # the headless shell's name for it
    "--disable-quic",
    "--block-new-web-contents",
    # Most attacks on a browser go through its compilers or its graphics.
    "--js-flags=--jitless --max-old-space-size=512",
    "--disable-gpu",
    "--disable-3d-apis",
)


def system_chromium() -> str | None:
    return next(filter(None, map(shutil.which, _PROGRAMS)), None)


def playwright_folder() -> str:
    """Where `playwright install chromium` puts one, for a system that has none."""
    return os.environ.get("PLAYWRIGHT_BROWSERS_PATH") or platformdirs.user_cache_dir("ms-playwright")


def is_installed() -> bool:
    return bool(find_spec("playwright") and (system_chromium() or any(Path(playwright_folder()).glob("chromium*"))))
