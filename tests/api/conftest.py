import re

import httpx2
import pytest

from tests.support.site import ok
from tests.support.web import LocalWeb


@pytest.fixture(scope="session")
def schema(site):
    return ok(httpx2.get(f"{site.url}/api/v1/schema/", timeout=60)).json()


@pytest.fixture
def furnished(project, deliver):
    """Gives the project one of each thing, and returns a function from a route to an address."""
    from projects.models import Project as ProjectRow
    from projects.secrets import seal
    from runs.models import Endpoint, Webhook
    from runs.webhooks.signing import new_secret

    row = ProjectRow.objects.get(slug=project.slug)
    with LocalWeb() as local:  # It is not an allowed host, so nothing is sent to it.
        webhook = row.webhooks.create(
            url=local.url(), events=Webhook.Kind.values, sealed_secret=seal(new_secret())
        )
        project.put({"a.txt": "a"})
        check = project.add("checks", command="true")
        run = deliver({"notes.md": "Hi"})
        yearly = {"request": "Again.", "cron": "0 8 29 2 *", "time_zone": "UTC"}
        # By the part of an address that comes before the value.
        yield Things(
            projects=project.slug,
            git=project.slug,
            runs=run["id"],
            files="a.txt",
            edit="a.txt",
            revisions=run["revision"],
            history=run["revision"],
            roles="coder",
            checks=check["id"],
            rules=project.add("rules", text="Be brief.")["id"],
            schedules=project.add("schedules", **yearly)["id"],
            invitations=project.add("invitations", level="viewer")["id"],
            memories=row.memories.first().pk,
            sources=row.sources.create(kind="page", address=local.url(), text="News.").pk,
            webhooks=webhook.pk,
            deliveries=webhook.deliveries.first().pk,
            envelopes=project.list("envelopes", run)[0]["id"],
            evidence=project.list("evidence", run)[0]["id"],
            endpoints=Endpoint.objects.get(is_default=True).pk,
        )
        row.webhooks.all().delete()
        row.schedules.all().delete()


class Things(dict):
    def address(self, route, **instead):
        """Fills in a route of Django's or of the schema's. What it has nothing for becomes 0."""
        values = self | instead
        return re.sub(r"(\w+)/[<{].*?[>}]", lambda m: f"{m[1]}/{values.get(m[1], 0)}", route)
