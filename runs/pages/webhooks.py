"""A project's webhooks and their delivery logs, for its owners."""

from django.contrib import messages
from django.http import HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from projects.operations.rows import get_row
from projects.pages.common.base import Context, ProjectPage, Window
from runs.models import Webhook
from runs.operations import webhooks


class WebhookPage(ProjectPage):
    tab = "settings"

    def load(self) -> None:
        super().load()
        self.webhooks = webhooks.webhooks_of(self.actor, self.project)

    def form(self, refused: bool, url: str, events: list[str]) -> Context:
        if refused:
            url, events = self.field("url"), self.events
        return {"kinds": Webhook.Kind.choices, "url": url, "events": events}

    @property
    def events(self) -> list[str]:
        return self.request.POST.getlist("events")


class Webhooks(WebhookPage):
    template = "runs/webhooks/list.html"

    def context(self) -> Context:
        form = self.form(self.field("do") == "add", "", Webhook.Kind.values)
        return super().context() | form | {"webhooks": self.webhooks}

    def do_add(self) -> HttpResponse:
        secret = webhooks.add_webhook(self.actor, self.project, self.field("url"), self.events)[1]
        return self.show({"secret": secret, "url": ""})


class Deliveries(WebhookPage):
    template = "runs/webhooks/deliveries.html"

    def load(self) -> None:
        super().load()
        self.webhook = get_row(self.webhooks, self.kwargs["webhook_id"])

    def context(self) -> Context:
        deliveries = self.webhook.deliveries.select_related("run")
        return super().context() | {
            **self.form(self.field("do") == "save", self.webhook.url, self.webhook.events),
            "webhook": self.webhook,
            "window": Window(deliveries, self.request.GET, 30),
        }

    def do_save(self) -> None:
        url = None if self.field("url") == self.webhook.url else self.field("url")
        active = bool(self.field("active"))
        webhooks.change_webhook(
            self.actor, self.project, self.webhook.pk, url=url, events=self.events, active=active
        )
        messages.success(self.request, _("The webhook is saved."))

    def do_resend(self) -> None:
        webhooks.resend(self.actor, self.project, self.webhook.pk, self.row_id)
        messages.success(self.request, _("It is being sent again."))

    def do_delete(self) -> str:
        webhooks.delete_webhook(self.actor, self.project, self.webhook.pk)
        return reverse("webhooks", args=[self.project.slug])
