import pytest

from crawler.formats.refresh import refresh_target

TAG = '<title>Moved</title><meta http-equiv="refresh" content="0; url=/on">'
LEAK = "The board will close the northern plant before the end of the year. " * 2


@pytest.mark.parametrize(
    ("header", "markup", "target"),
    [
        ("", f"{TAG}<script>location = '/on'</script>", "http://site.test/on"),
        ("30; url=next", "<title>Moved</title>", "http://site.test/next"),
        ("", f"{TAG}<script>post = '{LEAK}'</script>", ""),
        ("", f"{TAG}<!-- {LEAK} -->", ""),
    ],
)
def test_a_refresh_hides_no_text(header, markup, target):
    assert refresh_target("http://site.test/", header, markup) == target
