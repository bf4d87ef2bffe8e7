"""What the pages that make an invitation or a reset link share."""

from django.http import HttpResponse

from projects.http.responses import absolute
from projects.models import Link
from projects.operations import links
from projects.pages.common.base import Page, number


def days_asked(page: Page) -> int:
    days = number(page.typed, "days")
    return links.DAYS if days is None else days


def show_link(page: Page, link: Link, path: str) -> HttpResponse:
    """In the answer itself: after a redirect, the secret would have to be stored somewhere."""
    return page.show({"secret": absolute(page.request, path), "issued": link})
