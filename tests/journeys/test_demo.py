import os
import re
import subprocess
import sys
from itertools import takewhile
from pathlib import Path

import httpx

from crawler.formats import ocr

SEEPAGE = Path(sys.executable).with_name("seepage")


def test_the_demo_shows_its_leaks_and_leaves_nothing_behind(tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    own = {"SEEPAGE_DATABASE_URL": "not to be used", "SEEPAGE_KEY_FILE": str(tmp_path / "key"), "TMPDIR": str(scratch)}
    with subprocess.Popen([SEEPAGE, "demo"], env=os.environ | own, stdout=subprocess.PIPE, text=True) as demo:
        try:
            told = "".join(takewhile(lambda line: "Ctrl+C" not in line, demo.stdout))
            link = re.search(r"http://\S+", told)[0]
            with httpx.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
                inbox = browser.get(link).text
                report = browser.get(httpx.URL(link).join("/reports/latest")).text
        finally:
            demo.terminate()

    assert demo.returncode == 0
    for leak in (
        "k7Qd2",
        "x91mB",
        "Is Velmora being sold",
        "retention.eml",
        "is to shut",
        "Overheard at",
        "sources say",
        "p4Tz8",
    ):
        assert leak in inbox
    assert ("Left open on a train" in inbox) == ocr.is_installed()  # its leak is a screenshot
    assert ("It is a screenshot." if ocr.is_installed() else "a screenshot, which went unread") in told
    for leak in ("rewords", "records"):
        assert re.search(rf"{leak}.* A search for the company's name found it", told)
    assert "new leaks were found" in report
    assert "opens its third factory" not in inbox
    assert list(tmp_path.rglob("*")) == [scratch]
