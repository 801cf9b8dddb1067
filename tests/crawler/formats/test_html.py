import json
import re
from html import escape

import pytest
import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.formats import read

PROSE = "The council met on Tuesday to discuss the harbour, and agreed after three hours to dredge it again in May. "
LOGIN_FORM = '<form><label>Name</label><input name="u"><input type="password"><button>Log in</button></form>'


def page(body, head="", **options):
    return read(f"<!doctype html><html><head>{head}</head><body>{body}</body></html>".encode(), **options)


def lines(extracted):
    return [line for line in extracted.text.split("\n") if line]


def test_inline_tags_do_not_split_a_word():
    assert page("<span>t</span><b>wo</b> <i>w</i>o<wbr>r<!-- x -->ds<script>1</script>").text == "two words"


@pytest.mark.parametrize(
    "tag", ["p", "div", "li", "h3", "center", "blockquote", "option", "button", "legend", "textarea", "dd", "noscript"]
)
def test_blocks_do_not_glue_words(tag):
    assert lines(page(f"one<{tag}>two</{tag}>three<br>four")) == ["one", "two", "three", "four"]


def test_a_table_gives_one_line_a_row_with_tabs_between_cells():
    rows = "<tr><th>Site<th>Staff<tr><td><p>Leeds</p></td>\n<td><p>120</p><tr><td><td>7"
    assert lines(page(f"before<table>{rows}</table>after")) == ["before", "Site\tStaff", "Leeds\t120", "\t7", "after"]


@pytest.mark.parametrize(
    "body",
    [
        "<textarea>the secret plan</textarea>",
        '<input type="hidden" value="the secret plan">',
        "<div hidden>the secret plan</div>",
        '<p style="display:none">the secret plan</p>',
        "<aside><ol><li>the secret plan</ol></aside>",
        "<details>the secret plan</details>",
        "<template><template><p>the secret plan</p></template></template>",
        '<div><template shadowrootmode="open">the secret plan</template></div>',
        '<iframe srcdoc="&lt;p&gt;the &lt;b&gt;sec&lt;/b&gt;ret plan&lt;/p&gt;"></iframe>',
        "<svg><text>the secret</text><text>plan</text></svg>",
        '<img alt="the secret plan">',
        '<input placeholder="the secret plan">',
        '<textarea placeholder="the secret plan"></textarea>',
        '<select><option label="the secret plan"></select>',
        '<iframe src="data:text/html,the secret plan"></iframe>',
        '<object data="data:,the secret plan"></object>',
        '<script type="application/json">{"a": "the secret plan", "a": "a repeated key"}</script>',
        '<meta property="og:description" content="the secret plan">',
        '<script type="application/json">{"post": {"body": "the s\\u0065cret plan"}}</script>',
        '<script type="application/ld+json"><!--{"body": "<p>It is the <b>sec</b>ret plan of ours</p>"}--></script>',
        '<script type="application/json">{"body": "the s\\u0065cret plan", "cut off',
        '<pre>{"body": "the s\\u0065cret plan"}</pre>',
        "the&#32;s&#x65;cret plan",
    ],
)
def test_text_is_found_wherever_it_is_pasted(body):
    assert "the secret plan" in page(body).text


def test_scripts_and_styles_are_not_text():
    assert page("<script>var a</script><svg><style>b{}</style></svg>word", "<style>p{}</style>").text == "word"


def test_a_page_served_as_plain_text_shows_its_scripts_and_comments():
    extracted = page("<script>first secret</script><!--second secret-->", content_type="text/plain")
    assert lines(extracted) == ["first secret", "second secret"]


@pytest.mark.parametrize(
    "source",
    [
        '<html><p class="the secret>',
        "<html><p class='the secret>",
        '<?xml version="1.0"?><a b="the secret></a>',
        '<svg xmlns="http://www.w3.org/2000/svg"><g class="the secret"/></svg>',
    ],
)
def test_markup_served_as_plain_text_hides_nothing_in_an_attribute(source):
    assert "the secret" in read(source.encode(), content_type="text/plain").text
    assert "the secret" not in read(source.encode()).text


def test_a_drawing_s_lines_are_kept_apart_and_its_words_whole():
    extracted = page("<svg><text><tspan x=1 y=2>one</tspan><tspan x=1 y=9>t<tspan>w</tspan>o</tspan></text></svg>")
    assert extracted.text.split() == ["one", "two"]


def test_the_title_is_the_page_s_and_not_an_icon_s():
    extracted = page("<svg><title>Search</title></svg>Text", "<title> Board\n memo </title>")
    assert extracted.title == "Board memo"
    assert extracted.text.startswith("Board memo\n")


@pytest.mark.parametrize(
    "markup",
    [
        "<p><b><i>crossed</b></i></div></table><p>the secret plan",
        "</body></html><p>the secret plan",
        "<table>the secret plan<tr><td>",
        "<p a='1\"' <b>the secret plan",
        "<!-->the secret plan",
        "<p>\0\0the secret plan",
        *(opening * 5_000 + "the secret plan" for opening in ("<div>", "<table><tr><td>", "<ul><li>", "<template>")),
    ],
    ids=lambda markup: ascii(markup[:20]),
)
def test_malformed_markup_hides_nothing_that_a_browser_shows(markup):
    text = page(markup).text
    assert "the secret plan" in text
    assert len(text) < len(markup)


@given(
    st.lists(
        st.tuples(st.text("abé<&ж", min_size=2), st.sampled_from(["b", "span", "a"]), st.sampled_from(["p", "li"]))
    )
)
def test_words_survive_any_mix_of_inline_and_block_markup(words):
    body = "".join(
        f"<{block}><{tag}>{escape(word[0])}</{tag}>{escape(word[1:])}</{block}>" for word, tag, block in words
    )
    assert page(body).text.split() == [word for word, _, _ in words]


PIECES = [
    *("<p>", "</p>", "<div class='a>b'>", "</div>", "<b>", "</b>", "<A HREF=/x/>", "</a >", "<br/>", "<li>", "<pre>"),
    *("<script>", "</script>", "</SCRIPT\n>", "<style>a{}</style>", "<!--", "-->", "--!>", "<?x", "<!x", "</ ", "</>"),
    *("<textarea>", "</textarea>", "<xmp>", "</xmp>", "<span ", "<img ", "x=", '"', "'", ">", "<", "/", " ", "\n", "&"),
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, None, None, None, None]), max_size=25))
def test_no_word_is_lost_that_a_full_parser_shows(pieces):
    markup = "<html><body>" + "".join(piece or f" word{number}. " for number, piece in enumerate(pieces))
    shown = turbohtml.parse(markup).remove("script,style").select_one("body").text
    assert set(re.findall(r"word\d+", shown)) <= set(re.findall(r"word\d+", read(markup.encode()).text))


def test_links_are_absolute_distinct_and_on_the_web():
    targets = ["a.pdf", "a.pdf#top", "#top", "/b?x=1&amp;y=2", "//other.test/c", "mailto:a@b.test", "http://[broken"]
    body = "".join(f'<a href="{target}">x</a>' for target in targets) + '<iframe src="d"></iframe>'
    assert page(body, url="https://site.test/dir/page", links=True).links == (
        "https://site.test/dir/a.pdf",
        "https://site.test/b?x=1&y=2",
        "https://other.test/c",
        "https://site.test/dir/d",
    )
    assert page(body, url="https://site.test/").links == ()


def test_links_follow_the_base_element_and_a_refresh():
    head = '<base href="/files/"><meta http-equiv="refresh" content="0; url=next">'
    extracted = page('<a href="a">x</a>', head, url="http://site.test/page", links=True)
    assert extracted.links == ("http://site.test/files/next", "http://site.test/files/a")


@pytest.mark.parametrize(
    ("title", "body", "reason"),
    [
        ("Sign in - Files", f"<h1>Welcome back</h1>{LOGIN_FORM}<footer>Terms</footer>", "login"),
        ("Files", LOGIN_FORM, "login"),
        ("Anmelden", f"<p>Mit Ihrem Konto</p>{LOGIN_FORM}", "login"),
        ("Sign in", '<input type="email"><button>Next</button>', "login"),
        ("Forum", "<p>You must be logged in to view this thread.</p>", "login"),
        ("Just a moment...", "<p>site.test</p><script src=c.js></script>", "CAPTCHA"),
        ("site.test", "<h1>Verify you are human by completing the action below.</h1>", "CAPTCHA"),
        ("", '<form><div class="g-recaptcha"></div><button>Go</button></form>', "CAPTCHA"),
        ("App", '<div id="root"></div><script src="app.js"></script>', "JavaScript"),
        ("App", "<noscript>You need to enable JavaScript to run this app.</noscript><script></script>", "JavaScript"),
        ("App", '<nav>Home</nav><div id="app">Loading...</div><script src="app.js"></script>', "JavaScript"),
        ("", '<meta http-equiv="refresh" content="0;url=/next">Moved', "forwards"),
        ("Viewer", '<embed src="memo.pdf">', "frames"),
    ],
)
def test_walls_are_named(title, body, reason):
    assert reason in page(body, f"<title>{title}</title>").wall


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Note", "<p>Back at five.</p>"),
        ("Note", '<p>Back at five.</p><script src="analytics.js"></script>'),
        ("Empty", ""),
        ("Harbour", f"{LOGIN_FORM}<p>{PROSE}</p>"),
        ("Paste", f"<header>{LOGIN_FORM}</header><p>Back at five, with the keys.</p>"),
        ("How to sign in", f"{LOGIN_FORM}<p>{PROSE * 6}</p>"),
        ("Harbour", f"<p>{PROSE}</p><p>Log in to view comments</p>"),
        ("On CAPTCHAs", "<p>A CAPTCHA asks you to verify you are human. I fail them all.</p>"),
        ("Contact", '<form><textarea></textarea><div class="g-recaptcha"></div></form>'),
        ("Note", "<noscript>Please enable JavaScript to comment.</noscript><p>Back at five.</p><script></script>"),
        ("App", f'<div id="app"></div><script></script><script type="text/json">{json.dumps([PROSE * 3])}</script>'),
    ],
)
def test_short_and_innocent_pages_are_no_walls(title, body):
    assert page(body, f"<title>{title}</title>").wall is None


def test_a_wall_still_gives_its_text():
    extracted = page(f"<p>the secret plan</p>{LOGIN_FORM}", "<title>Log in</title>")
    assert extracted.wall
    assert "the secret plan" in extracted.text


def test_a_malformed_refresh_does_not_cost_the_page():
    assert read(b'<html><meta http-equiv=refresh content="0;url=http://["><p>leak', links=True).text == "leak"
