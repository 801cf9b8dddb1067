import json

import pytest

from crawler.formats.listings import bucket_entries, index_entries, is_index


def s3(*inside, root="ListBucketResult"):
    body = "".join(inside)
    return f'<?xml version="1.0"?>\n<{root} xmlns="http://s3.amazonaws.com/doc/2006-03-01/">{body}</{root}>'.encode()


def key(name, size=9):
    return f"<Contents><Key>{name}</Key><Size>{size}</Size></Contents>"


MORE = "<IsTruncated>true</IsTruncated>"
AZURE = """\ufeff<?xml version="1.0" encoding="utf-8"?><EnumerationResults ContainerName="c"><Blobs>
    <Blob><Name>a b.pdf</Name><Properties><Content-Length>9</Content-Length></Properties></Blob>
    <BlobPrefix><Name>old/</Name></BlobPrefix></Blobs><NextMarker>2!8</NextMarker></EnumerationResults>"""
GOOGLE = {"kind": "storage#objects", "items": [{"name": "x/a.pdf", "size": "9"}], "nextPageToken": "Cg=="}
VERSION = "<Version><Key>a</Key><VersionId>{}</VersionId><IsLatest>{}</IsLatest></Version>"


@pytest.mark.parametrize(
    ("listing", "at", "entries"),
    [
        (s3(key("x/", 0), key("x/Q&amp;A #1?é.pdf")), "/", ["/x/Q%26A%20%231%3F%C3%A9.pdf"]),
        (s3("<Name>b.xml</Name>", key("a")), "/b.xml?prefix=a", ["/b.xml/a"]),
        (s3("<Name>b</Name>", key("a")), "/b/listing.xml", ["/b/a"]),
        (s3("<EncodingType>url</EncodingType>", key("a+b%2Bc")), "/b", ["/b/a%20b%2Bc"]),
        (s3(MORE, key("a"), key("b c")), "/?marker=0&prefix=", ["/a", "/b%20c", "/?prefix=&marker=b%20c"]),
        (s3(MORE, "<NextMarker>m</NextMarker>"), "/b", ["/b?marker=m"]),
        (
            s3(MORE, "<NextContinuationToken>1+/=</NextContinuationToken>"),
            "/?list-type=2&continuation-token=0",
            ["/?list-type=2&continuation-token=1%2B%2F%3D"],
        ),
        (
            s3("<CommonPrefixes><Prefix>x/</Prefix></CommonPrefixes>"),
            "/?delimiter=/&marker=m",
            ["/?delimiter=%2F&prefix=x%2F"],
        ),
        (
            s3(VERSION.format(2, "true"), VERSION.format(1, "false"), root="ListVersionsResult"),
            "/?versions",
            ["/a", "/a?versionId=1"],
        ),
        (s3(key("a"), key("cut"))[:-50], "/", ["/a", "/cut"]),
        (
            AZURE.encode(),
            "/c?comp=list&sig=s",
            ["/c/a%20b.pdf?sig=s", "/c?comp=list&sig=s&prefix=old%2F", "/c?comp=list&sig=s&marker=2%218"],
        ),
        (json.dumps(GOOGLE).encode(), "/b/n/o", ["/b/n/o/x%2Fa.pdf?alt=media", "/b/n/o?pageToken=Cg%3D%3D"]),
    ],
)
def test_a_bucket_leads_to_its_files_its_folders_and_its_next_page(listing, at, entries):
    assert bucket_entries(listing, f"https://s.example{at}") == [f"https://s.example{entry}" for entry in entries]


@pytest.mark.parametrize("data", [b"<p>On &lt;ListBucketResult&gt;", b"<Error/>", b'{"kind": "storage#objects", "it'])
def test_other_files_are_no_buckets(data):
    assert bucket_entries(data, "https://s.example/") is None


def test_an_index_leads_only_into_its_folder():
    titles = ["Index of /pub", "Directory listing for /", "Directory Listing For [/pub]", "h.example - /pub/", "/pub/"]
    assert all(map(is_index, titles))
    assert not any(map(is_index, ["Index of terms", "Directory of staff", "Either - or", ""]))
    links = [f"http://h{path}" for path in ("/", "/pub/?C=N;O=D", "/pub/a.pdf", "/pub/old/", "/public", "/pub" * 40)]
    for page in ("/pub", "/pub/", "/pub/?C=M", "/pub/index.html"):
        assert index_entries(tuple(links), f"http://h{page}") == links[2:4]
