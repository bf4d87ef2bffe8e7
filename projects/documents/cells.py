"""A spreadsheet cell's value as its number format shows it."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal

_TOKEN = re.compile(r'"[^"]*"|\[[^\]]*\]|[\\_*].|.', re.DOTALL)
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)


def shown(value: object, code: str) -> str:
    """Dates are in ISO form, since Excel orders day and month by the reader's own settings."""
    match value:
        case None:
            return ""
        case bool():
            return str(value).upper()
        case int() | float():
            return _number(value, code)
        case datetime():
            fields = set(_TOKEN.findall(code.lower()))
            if not fields & {"h", "s"}:
                return f"{value:%Y-%m}" if "y" in fields and "d" not in fields else f"{value:%F}"
            clock = shown(value.time(), code)
            return f"{value:%F} {clock}" if fields & {"y", "d"} else clock
        case time():
            return value.isoformat("seconds" if value.second else "minutes")
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            sign = "-" if value < timedelta() else ""
            return f"{sign}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
        case date():
            return value.isoformat()
    return str(value)


def _number(value: float, code: str) -> str:
    plain = str(value) if isinstance(value, int) else f"{value:.15g}"  # Excel keeps 15 digits.
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    own_sign = value < 0 and len(sections) > 1
    tokens = sections[1 if own_sign else 0]
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    # Fractions, exponents, conditions and scaling by thousands: the exact value is clearer.
    if not places or {"/", "E", "e"} & set(tokens) or re.search(r"\[[<>=]|[0#],(?![0#?])", code):
        return plain
    start, end = places[0], places[-1] + 1
    if tokens[start - 1 : start] == ["."]:
        start -= 1
    before, after = ("".join(map(_literal, part)) for part in (tokens[:start], tokens[end:]))
    digits = _digits(abs(Decimal(plain)) * 100 ** tokens.count("%"), tokens[start:end])
    # Some formats tell a negative number by its colour alone.
    signed = own_sign and re.search(r"[-(−]", before + after)
    text = f"{before}{digits}{after}".strip()
    return f"-{text}" if value < 0 and not signed else text


def _digits(value: Decimal, tokens: list[str]) -> str:
    point = tokens.index(".") if "." in tokens else len(tokens)
    whole, fraction = tokens[:point], [token for token in tokens[point:] if token in _DIGITS]
    rounded = _ROUNDING.quantize(value, Decimal(1).scaleb(-len(fraction)))
    left, _, right = format(rounded, ",f" if "," in whole else "f").partition(".")
    left = left.zfill(whole.count("0"))
    right = right.rstrip("0").ljust(fraction.count("0"), "0")
    if "," not in whole:
        # A mask, such as a telephone number's, is filled from the right.
        filled = ""
        for token in reversed(whole):
            left, piece = (left[:-1], left[-1:]) if token in _DIGITS else (left, _literal(token))
            filled = piece + filled
        left += filled
    return f"{left}.{right}" if right else left


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]  # A currency sign, then its locale.
    if token[0] in "[_*":
        return ""  # Colours and padding.
    return token[1:] if token[0] == "\\" else token.strip('"')
