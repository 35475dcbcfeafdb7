import pytest

from curiosity_bt.common.errors import InputError
from curiosity_bt.common.text import MAX_FILE_BYTES, decode_text, read_text

TEXTS = [
    "",
    "x",
    "a: 1",
    "地面のテクスチャを調査して",
    "網羅検査",
    "右",
    "goal: 尾根",
    "①へ行く～",
    "20°",
    "±1",
    "→",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp932"])
def test_short_texts_decode_as_they_were_written(encoding):
    texts = [*TEXTS, "\x1b[31mred", "# coding: latin-1\nthe ridge is 尾根", "x: 1\n" * 5000 + "# 尾根 20°"]
    assert [decode_text(text.encode(encoding)) for text in texts] == texts


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        ("a: café crème".encode("latin-1"), "Save it as UTF-8"),
        ("a: 1".encode("utf-16-le"), "byte order mark"),
        (b"#" * (MAX_FILE_BYTES + 1), "larger than the limit"),
    ],
    ids=["latin-1", "no mark", "large"],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(tmp_path, raw, cause):
    (path := tmp_path / "file").write_bytes(raw)
    with pytest.raises(InputError, match=cause):
        read_text(path)
