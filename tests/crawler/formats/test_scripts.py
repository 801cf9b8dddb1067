import base64
import json
from html import escape
from urllib.parse import quote, quote_plus

import pytest

from crawler.formats import read
from tests.support.files import docx

ENGLISH = 'The kiln at Stoke closes in May, and the board\'s "quiet" plan moves 40 potters to Derby.'
RUSSIAN = "Совет решил закрыть завод в мае и перевести сорок гончаров в другой город."
CHINESE = "董事会决定五月关闭陶瓷厂，并把四十名工人调往另一座城市。"


def script(source):
    return f"<script>{source}</script>"


def hex_escaped(text):
    return "".join(char if char.isalnum() else f"\\u{ord(char):04x}" for char in text).replace("\\u00", "\\x")


def old_escaped(text):
    return "".join(quote(char) if char.isascii() else f"%u{ord(char):04X}" for char in text)


def in_base64(text):
    return base64.b64encode(text.encode()).decode()


HIDING_PLACES = {
    "assigned object": lambda text: script(f"window.__STATE__ = {json.dumps({'post': {'id': 7, 'body': text}})};"),
    "single quotes": lambda text: script(f"var post={{id:7,body:{text!r}}}"),
    "template string": lambda text: script(f"// it's here\nconst body = `{text}`"),
    "after a pattern": lambda text: script(f'x.replace(/"/g, ""); show({json.dumps(text)})'),
    "JSON in a string": lambda text: script(f"var s = JSON.parse({json.dumps(json.dumps({'body': text}))})"),
    "streamed chunk": lambda text: script(
        f"self.__next_f.push([1,{json.dumps('5:' + json.dumps(['$', 'p', None, {'children': text}]))}])"
    ),
    "hex escapes": lambda text: script(f"var a = '{hex_escaped(text)}';"),
    "written markup": lambda text: script(f"document.write({json.dumps(f'<div><p>{escape(text)}</p></div>')})"),
    "percent escapes": lambda text: script(f'show(decodeURIComponent("{quote(text)}"))'),
    "returned": lambda text: script(f"function body(){{return{json.dumps(text)}}}"),
    "exported": lambda text: script(f"export default {json.dumps(text)}"),
    "old escapes": lambda text: script(f'show(unescape("{old_escaped(text)}"))'),
    "JSON in percent escapes": lambda text: script(f'load("{quote(json.dumps({"body": text}))}")'),
    "form encoding": lambda text: f'<div data-body="{quote_plus(text)}"></div>',
    "Base64": lambda text: script(f'show(atob("{in_base64(text * 2)}"))'),
    "linked data": lambda text: f'<script type="application/ld+json">{json.dumps({"articleBody": text})}</script>',
    "template script": lambda text: f'<script type="text/x-template"><p>{escape(text)}</p></script>',
    "data attribute": lambda text: f'<div data-body="{escape(text)}"></div>',
    "JSON attribute": lambda text: f'<div id="app" data-page="{escape(json.dumps({"props": {"body": text}}))}"></div>',
    "markup attribute": lambda text: f"<a href=/ data-content='{escape(f'<p>{escape(text)}</p>')}'>More</a>",
    "comment": lambda text: f"<!-- {text} -->",
    "markup in a comment": lambda text: f"<!-- <p>{escape(text)}</p> -->",
}


def text_of(body):
    return read(f"<!doctype html><html><body><p>Welcome</p>{body}</body></html>".encode()).text


@pytest.mark.parametrize("text", [ENGLISH, RUSSIAN, CHINESE], ids=["English", "Russian", "Chinese"])
@pytest.mark.parametrize("place", HIDING_PLACES)
def test_prose_is_read_wherever_a_page_ships_it(place, text):
    assert text in text_of(HIDING_PLACES[place](text))


def test_code_and_settings_are_not_prose():
    code = """!function(a){if(a.ready)return"use strict";a.className="btn btn-large is-open";
        fetch("https://cdn.example.test/b.js?x=1",{headers:{"Content-Type":"text/plain; charset=utf-8"}})}(window)"""
    assert text_of(f'{script(code)}<div data-id="a81f" data-size="10 20 30 40"></div><!-- end of nav -->') == "Welcome"


def test_an_article_that_is_both_shown_and_shipped_is_read_once():
    sentences = [f"The kiln with the number {number} closes in May." for number in range(120)]
    text = text_of(f"<p>{' '.join(sentences)}</p>" + script(f"s={json.dumps(' '.join([*sentences, ENGLISH]))}"))
    assert text.count(sentences[7]) == 1
    assert ENGLISH in text


def test_a_file_in_a_script_is_read():
    assert ENGLISH in text_of(script(f'download("{base64.b64encode(docx(ENGLISH)).decode()}")'))


def test_a_script_in_another_encoding_is_read():
    page = f'<html><meta charset="windows-1251"><script>var body = "{RUSSIAN}"</script>'
    assert RUSSIAN in read(page.encode("cp1251")).text
