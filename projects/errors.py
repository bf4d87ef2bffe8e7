"""Why an operation was refused. Each door shows the same message in its own form."""

from projects.text import storable


class Refusal(Exception):
    status = 400
    code = "invalid"


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class NotFound(Refusal):
    status = 404
    code = "not_found"


class Conflict(Refusal):
    status = 409
    code = "conflict"


class TooLarge(Refusal):
    status = 413
    code = "too_large"


class Throttled(Refusal):
    status = 429
    code = "throttled"

    def __init__(self, message: str, seconds: int) -> None:
        super().__init__(message)
        self.seconds = seconds


def checked_text(text: str, name: str, limit: int, *, required: bool = True) -> str:
    """A person's text, unchanged, or a refusal that says what is wrong with it."""
    if required and not text.strip():
        raise Refusal(f"The {name} is empty.")
    if len(text) > limit:
        raise Refusal(f"The {name} has {len(text):,} characters; the limit is {limit:,}.")
    if storable(text) != text:
        raise Refusal(f"The {name} holds a NUL or another character that is not text.")
    return text
