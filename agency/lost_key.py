"""Going on under a new secret key, without what the lost one had encrypted."""

from django.core.management import call_command
from django.db import transaction

from agency.startup import key_digest
from projects.access import TERMINAL
from projects.events import record_site
from projects.models import CommandEnvironment, Site, Upstream
from projects.secrets import seal
from runs.models import Endpoint, Webhook
from runs.webhooks.signing import new_secret


def forget_secrets() -> None:
    """Passwords and tokens are only hashed, so they go on working."""
    call_command("migrate", verbosity=0, skip_checks=True)
    with transaction.atomic():
        Site.objects.update(key_digest=key_digest(), sealed_search_key="")
        Endpoint.objects.exclude(sealed_key="").update(sealed_key=seal(""))
        Endpoint.objects.exclude(environment_key="").update(environment_key=seal(""))
        Upstream.objects.update(sealed_token="")
        CommandEnvironment.objects.update(sealed={})
        for webhook in Webhook.objects.all():  # No receiver could check its signatures.
            webhook.active, webhook.sealed_secret = False, seal(new_secret())
            webhook.save()
        record_site(TERMINAL, "site.key_replaced")
