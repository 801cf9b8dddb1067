import bz2
import gzip
import io
import lzma
import tarfile

import pytest

from crawler.formats import Unreadable, read
from tests.support.files import pdf, xlsx, zip_of


def tar_of(members):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w") as writer:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname = tarfile.SYMTYPE, content
                writer.addfile(member)
            else:
                member.size = len(content)
                writer.addfile(member, io.BytesIO(content))
    return archive.getvalue()


def locked_zip(members):
    """Its first member is marked as encrypted."""
    archive = bytearray(zip_of(members))
    archive[archive.index(b"PK\x01\x02") + 8] |= 1
    return bytes(archive)


def test_evidence_names_the_whole_way_in():
    inner = zip_of({"plan.xlsx": xlsx({"Sales": [["a"]], "Costs": [["Leeds", 120]]}), "note.txt": "A note"})
    extracted = read(gzip.compress(tar_of({"./q3.zip": inner})))
    assert extracted.where(extracted.text.index("Leeds\t120")) == "q3.zip › plan.xlsx › sheet Costs"
    assert extracted.where(extracted.text.index("A note")) == "q3.zip › note.txt"


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_compressed_file_reads_as_the_file(compress):
    assert read(compress(pdf("One", "Two"))) == read(pdf("One", "Two"))


def test_bad_members_are_named_and_the_rest_go_on():
    members = {"locked.txt": "x", "in.zip": zip_of({"a.pdf": b"%PDF-1.4", "b.txt": "Kept"}), "__MACOSX/._a": bytes(99)}
    extracted = read(locked_zip(members))
    assert extracted.text == "Kept"
    assert extracted.skipped == ("locked.txt: locked with a password", "in.zip › a.pdf: a damaged PDF")


def test_an_archive_with_nothing_readable_is_unreadable_and_names_no_member():
    with pytest.raises(Unreadable, match=r"^locked with a password$"):
        read(locked_zip({"takeover.txt": "x"}))


def test_members_of_the_same_name_are_all_read():
    archive = zip_of({"a.txt": "First", "b.txt": "Second"}).replace(b"b.txt", b"a.txt")
    assert read(archive).text.split() == ["First", "Second"]


def test_a_cut_off_download_gives_what_it_holds_and_says_so():
    archive = gzip.compress(tar_of({"a.txt": b"Kept", "b.txt": b"word " * 9_000}), compresslevel=0)
    extracted = read(archive[:20_000])
    assert extracted.text.startswith("Kept\n\nword word")
    assert all("incomplete" in note for note in extracted.skipped)
    assert len(extracted.skipped) == 2


def test_links_in_a_tar_are_not_followed(tmp_path):
    (private := tmp_path / "private.txt").write_text("the password")
    assert read(tar_of({"link": str(private), "a.txt": b"Kept"})).text == "Kept"


def test_a_member_s_name_cannot_carry_control_characters():
    assert read(tar_of({"a\x1b[2J\n\udcff.txt": b"x"})).where(0) == "a [2J \ufffd.txt"
