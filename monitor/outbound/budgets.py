"""Why a page, a picture or a listed file stays unread once a scan or a check has spent its budget."""

PAST_RENDERINGS = "it needs a browser, and is past SEEPAGE_RENDER_BUDGET"
PAST_PICTURES = "a picture past SEEPAGE_PICTURE_BUDGET"
PAST_LISTED = "a listed file past SEEPAGE_LINK_BUDGET"
