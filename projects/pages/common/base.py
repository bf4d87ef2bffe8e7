"""What every page does.

A page's forms post to the page itself, and their field `do` names its `do_…` method. So a refused
form comes back on the page that it was typed on, with the reason and with all that was typed.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any, Generic, TypeVar

from django.contrib.auth.views import redirect_to_login
from django.db.models import Model, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.translation import gettext as _
from django.views import View
from django_htmx.http import HttpResponseClientRefresh

from projects.access import Actor, Level, get_project, may
from projects.errors import Forbidden, NotFound, Refusal
from projects.models import Project, User
from projects.pages.common.zones import zone_of

Context = dict[str, Any]
Row = TypeVar("Row", bound=Model)


class Page(View):
    template: str
    public = False
    actor: Actor

    def load(self) -> None:
        """Find what the page is about, or refuse."""

    def context(self) -> Context:
        return {}

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        if isinstance(request.user, User):
            self.actor = Actor.of(request.user)
        elif not self.public:
            if self.partial:
                return HttpResponseClientRefresh()
            return redirect_to_login(request.get_full_path())
        try:
            self.load()
            with timezone.override(zone_of(request)):
                response = super().dispatch(request)
        except Refusal as refusal:
            name = f"{refusal.status if isinstance(refusal, Forbidden | NotFound) else 400}.html"
            response = render(request, name, {"reason": str(refusal)}, status=refusal.status)
        add_never_cache_headers(response)
        return response

    def get(self, request: HttpRequest) -> HttpResponse:
        return self.show()

    def post(self, request: HttpRequest) -> HttpResponse:
        """An action returns where to go next, None to stay, or a response of its own."""
        action = getattr(self, f"do_{self.field('do')}", None)
        if action is None:
            raise Refusal(_("This page has no such form."))
        try:
            answer = action() or request.get_full_path()
            return answer if isinstance(answer, HttpResponse) else HttpResponseRedirect(answer)
        except Refusal as refusal:
            self.load()  # The operation may have refreshed only a part of what is shown.
            # After these two the form itself is gone, so the notice has to hold the text.
            gone = isinstance(refusal, Forbidden | NotFound)
            rescued = [self.field(name) for name in ("text", "command") if gone]
            kept = {"refusal": str(refusal), "typed": self.typed, "rescued": "".join(rescued)}
            return self.show(kept, refusal.status)

    def show(self, extra: Context | None = None, status: int = 200) -> HttpResponse:
        context = {"partial": self.partial, **self.context(), **(extra or {})}
        return render(self.request, self.template, context, status=status)

    @property
    def partial(self) -> bool:
        """Whether htmx asks for the page's content alone, to put it into another page."""
        return "HX-Request" in self.request.headers

    @cached_property
    def typed(self) -> dict[str, str]:
        return {name: str(text).replace("\r\n", "\n") for name, text in self.request.POST.items()}

    def field(self, name: str) -> str:
        return self.typed.get(name, "")

    @property
    def row_id(self) -> int:
        """The row that the posted form is about. If it names none, an id that no row has."""
        return number(self.typed, "id") or 0


class ProjectPage(Page):
    tab: str
    project: Project

    def load(self) -> None:
        self.project = get_project(self.actor, self.kwargs["slug"])

    def context(self) -> Context:
        return {"tab": self.tab, **project_context(self.actor, self.project)}


def project_context(actor: Actor, project: Project) -> Context:
    return {"project": project, "can_edit": may(actor, project, Level.EDITOR)}


def number(values: Mapping[str, Any], name: str) -> int | None:
    text = values.get(name, "").strip()
    if not text:
        return None
    if not text.isdecimal() or len(text) > 18:
        raise Refusal(_("“%(name)s” must be a whole number.") % {"name": name})
    return int(text)


class Window(Generic[Row]):
    """The newest rows before `?before=`. Its cost does not grow with the number of rows."""

    def __init__(
        self, rows: QuerySet[Row], query: Mapping[str, Any], size: int, key: str = "id"
    ) -> None:
        self.before = number(query, "before")
        if self.before is not None:
            rows = rows.filter(**{f"{key}__lt": self.before})
        found = list(rows.order_by(f"-{key}")[: size + 1])
        self.rows = found[:size]
        self.older = getattr(self.rows[-1], key) if len(found) > size else None
