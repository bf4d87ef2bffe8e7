import pytest

from runs.gate.quotes import find_quote

TEXT = "Hi.\r\nThe  mayor said “it’s **done**” — at 15 million,\nor 1.5 tons. 水位上升，３米。"


@pytest.mark.parametrize(
    ("quote", "passage"),
    [
        ('the mayor said "it\'s done" - at', "The  mayor said “it’s **done**” — at"),
        ('"15 million, or"', "15 million,\nor"),
        ("水位上升,3米", "水位上升，３米"),
        ("5 million", None),
        ("5 tons", None),
        ("million, or 1", None),
        ("the mayor denied", None),
        ("The", None),
    ],
)
def test_a_quote_is_found_by_its_words_and_numbers(quote, passage):
    span = find_quote(TEXT, quote)
    assert (span and TEXT[slice(*span)]) == passage
