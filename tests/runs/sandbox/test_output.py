import pytest

from runs.sandbox.output import Output

COLOURED = "\x1b[1;32m3 通过\x1b(B\x1b[m in \x1b]8;;file:///a\x1b\\0.1\x1b]8;;\x07s\n".encode()


def collect(data, size, limit=1000, expect=""):
    output = Output(limit, expect)
    for start in range(0, len(data), size):
        output.add(data[start : start + size])
    return output


@pytest.mark.parametrize("size", [1, 2, 3, 5, 7, 100])
def test_colours_go_and_text_is_found_however_the_output_is_split(size):
    output = collect(COLOURED, size, expect="3 通过 in 0.1s")
    assert output.text() == "3 通过 in 0.1s\n"
    assert output.expected
    assert not collect(COLOURED, size, expect="32m").expected


def test_nothing_expected_is_always_there():
    assert Output(10, "").expected


@pytest.mark.parametrize("size", [1, 4, 100])
def test_the_middle_is_left_out_only_past_the_limit(size):
    assert collect("一二三".encode(), size, limit=9).text() == "一二三"
    assert collect(b"abcdefghijk", size, limit=9).text() == "abc\n[… 2 bytes left out …]\nfghijk"


def test_any_bytes_become_storable_text():
    assert set(collect(b"\x00\xff\xed\xa0\x80", 2).text()) == {"\ufffd"}
