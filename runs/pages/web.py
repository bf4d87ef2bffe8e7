"""The site's settings for reaching the web."""

from django.contrib import messages
from django.utils.translation import gettext as _

from projects.access import require_administrator
from projects.models import Site
from projects.pages.common.base import Context, Page
from runs.operations.web import set_allowed_hosts, set_search
from runs.web.services import SERVICES


class Web(Page):
    template = "runs/web.html"

    def load(self) -> None:
        require_administrator(self.actor)

    def context(self) -> Context:
        site = Site.objects.get()
        hosts = "\n".join(site.allowed_hosts)
        form = {"provider": site.search_provider, "url": site.search_url, "hosts": hosts}
        return {
            "form": form | self.typed,
            "has_key": bool(site.sealed_search_key),
            "services": SERVICES,
        }

    def do_search(self) -> None:
        # An address that was left as the form showed it belongs to the service chosen before.
        url = None if self.field("url") == Site.objects.get().search_url else self.field("url")
        set_search(self.actor, self.field("provider"), url, self.field("key"))
        messages.success(self.request, _("The search service is saved."))

    def do_hosts(self) -> None:
        set_allowed_hosts(self.actor, self.field("hosts").split())
        messages.success(self.request, _("The hosts are saved."))
