"""Searches for the organisation's public names, which say nothing of any document."""

WORDS = ("leaked", "confidential", "internal")
SITES = (
    *("pastebin.com", "scribd.com", "github.com", "documentcloud.org", "docs.google.com"),
    *("reddit.com", "slideshare.net", "gitlab.com", "t.me"),
)
FILE_TYPES = ("pdf", "xlsx", "docx", "pptx", "csv")

# The words are spread among the rest, so that a few days' turns hold some of each kind.
_OPERATORS = [f"site:{site}" for site in SITES] + [f"filetype:{kind}" for kind in FILE_TYPES]
NARROWINGS = tuple(each for at, word in enumerate(WORDS) for each in (word, *_OPERATORS[at :: len(WORDS)]))


def name_query(name: str) -> str:
    return f'"{name}"'
