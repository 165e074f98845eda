import pytest

from tympan.board.cli.references import gather


def gathered(folder, page, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return set(gather(folder / "page.html", page)[0].files) - {"index.html"}


@pytest.mark.parametrize(
    ("page", "files"),
    [
        ('<img src="a/b/my%20logo.png?v=1#x">', {"a/b/my logo.png": ""}),
        ('<IMG SRC=" a\\b&amp;c.png ">', {"a/b&c.png": ""}),
        (
            '<img srcset="a.png, w_1,h_2.png 2x,c.png 3x">',
            {"a.png": "", "w_1,h_2.png": "", "c.png": ""},
        ),
        ('<base href="in/"><base href="no/"><img src="a.png">', {"in/a.png": ""}),
        ("<![ odd ]><![if x]><img src=a.png><![endif]>", {"a.png": ""}),
        ('<iframe srcdoc="<img src=a.png>"></iframe>', {"a.png": ""}),
        ('<a style="background: url(a.png)">', {"a.png": ""}),
        ("<svg><style><![CDATA[a{fill:url(a.svg)}]]></style></svg>", {"a.svg": ""}),
        ("<link rel=stylesheet href=css2>", {"css2": "a{src:url(f.ttf)}", "f.ttf": ""}),
        ("<script src=js/a.js></script>", {"js/a.js": "import './b.js'", "js/b.js": ""}),
        (
            '<style>@import "css/a.css";</style>',
            {
                "css/a.css": "@import url(b.css);",
                "css/b.css": "@import 'a.css'; a{src:url(../f.ttf)}",
                "f.ttf": "",
            },
        ),
    ],
)
def test_each_kind_of_reference_is_followed(tmp_path, page, files):
    present = {name: text.encode() for name, text in files.items()} | {"unrelated.png": b""}
    assert gathered(tmp_path, page.encode(), present) == set(files)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_a_page_gives_the_same_files_however_it_was_saved(tmp_path, encoding):
    page = f'<meta charset={encoding}><img src="café.png"><link rel=stylesheet href=a.css>'
    files = {"cafe\u0301.png": b"", "a.css": "a{src:url(€.ttf)}".encode(encoding), "€.ttf": b""}
    assert gathered(tmp_path, page.encode(encoding), files) == {"café.png", "a.css", "€.ttf"}


def test_links_and_files_outside_the_folder_are_not_sent(tmp_path):
    (folder := tmp_path / "site").mkdir()
    (folder / "link.png").symlink_to(private := tmp_path / "private.png")
    (folder / "loop.png").symlink_to("loop.png")
    addresses = ["../private.png", "%2e%2e/private.png", private, private.as_uri(), "link.png"]
    page = "".join(f'<img src="{each}">' for each in [*addresses, "loop.png", "%00", "x" * 5000])
    page += "<a href=next.html>next</a><link rel=next href=next.html>"
    assert gathered(folder, page.encode(), {"../private.png": b"", "next.html": b""}) == set()
