import quopri
from html import escape

import pytest

from crawler.formats import read
from tests.support.files import docx, pdf

ENGLISH = (
    "The board’s plan is to close the glazing plant before the autumn season, and to move its kilns to the leased site "
    "by the harbour. Staff won’t be told until the buyer has signed, which the bank expects by the end of March."
)
GERMAN = (
    "Der Vorstand beschließt, das Werk in Köln früher zu schließen. Die Öfen gehören künftig einem Käufer in Fürth."
)
RUSSIAN = "Правление решило закрыть стекольный завод до начала зимы, а оборудование перевезти на склад возле порта."
GREEK = "Το διοικητικό συμβούλιο αποφάσισε να κλείσει το εργοστάσιο πριν από τον χειμώνα και να πουλήσει τις μηχανές."
JAPANESE = "取締役会は冬が始まる前にガラス工場を閉鎖し、機械を港の近くの倉庫に移すことを決定しました。"


def quoted(text, encoding="utf-8"):
    return quopri.encodestring(text.encode(encoding)).decode()


def pasted(text, tag="pre"):
    return read(f"<html><p>Posted at the café, à midi</p><{tag}>{escape(text)}</{tag}><p>Réponses</p>".encode()).text


@pytest.mark.parametrize("tag", ["pre", "p"])
@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (ENGLISH.replace("’", "'") * 3, "ascii"),
        (ENGLISH, "utf-8"),
        (GERMAN, "utf-8"),
        (GERMAN, "latin-1"),
        (RUSSIAN, "utf-8"),
        (RUSSIAN, "cp1251"),
        (RUSSIAN, "koi8-r"),
        (JAPANESE, "utf-8"),
    ],
    ids=lambda value: ascii(value[:8]),
)
def test_quoted_printable_is_undone(text, encoding, tag):
    # Where a page collapses white space, a space that follows a soft break is lost with it.
    assert text in pasted(quoted(text, encoding).replace("=\n ", "=\n=20"), tag)


@pytest.mark.parametrize("line_break", ["\r\n", "\r", "\n> ", "\n>> "], ids=ascii)
def test_quoted_printable_is_undone_with_any_line_breaks_and_in_a_reply(line_break):
    assert RUSSIAN in pasted(quoted(RUSSIAN).replace("\n", line_break))


@pytest.mark.parametrize(
    ("text", "written", "taken_for"),
    [
        (ENGLISH, "utf-8", "cp1252"),
        (ENGLISH, "utf-8", "mac-roman"),
        (GERMAN, "utf-8", "latin-1"),
        (GERMAN, "utf-8", "cp1250"),
        (GERMAN, "utf-8", "cp437"),
        (RUSSIAN, "utf-8", "latin-1"),
        (RUSSIAN, "utf-8", "cp1251"),
        (RUSSIAN, "cp1251", "cp1252"),
        (RUSSIAN, "koi8-r", "cp1251"),
        (RUSSIAN, "cp1251", "koi8-r"),
        (RUSSIAN, "utf-8", "mac-roman"),
        (GREEK, "utf-8", "cp1251"),
        (JAPANESE, "utf-8", "cp437"),
        (JAPANESE, "shift-jis", "latin-1"),
        (GREEK, "cp1253", "cp1252"),
        (JAPANESE, "utf-8", "latin-1"),
        (JAPANESE, "euc-jp", "cp1252"),
    ],
    ids=lambda value: ascii(value[:8]),
)
def test_text_decoded_in_the_wrong_encoding_is_restored_and_its_page_left_alone(text, written, taken_for):
    restored = pasted(text.encode(written).decode(taken_for))
    assert restored.split("\n\n") == ["Posted at the café, à midi", text, "Réponses"]


@pytest.mark.parametrize("build", [str.encode, docx, pdf])
def test_a_mangled_paste_is_repaired_in_a_document_too(build):
    assert ENGLISH in " ".join(read(build(ENGLISH.encode().decode("cp1252"))).text.split())


@pytest.mark.parametrize(
    "text",
    [
        *(ENGLISH, GERMAN, RUSSIAN, GREEK, JAPANESE),
        "SÃO PAULO, NÃO HÁ AÇÃO. « Il a été là »",
        "color=FF0000 bg=C0FFEE id=AB12\nwidth=20 height=30 mask=FF",
        "Heading\n" + "=" * 72 + "\nText\n" + "=" * 72 + "\nMore",
        "Її дії і ідеї: Він її вів. Ніні «ні». L’été “déjà” — à l’école",
        "ОТЧЁТ ПРАВЛЕНИЯ ЗА ГОД для ООО и ПАО",
    ],
    ids=lambda value: ascii(value[:8]),
)
def test_sound_text_is_left_as_it_is(text):
    assert read(text.encode()).text == text
