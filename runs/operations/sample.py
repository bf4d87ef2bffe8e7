"""Starting the recorded sample."""

from django.db import transaction

from projects.access import Actor
from projects.operations.projects import create_project
from runs.llm.recorded import recording
from runs.models import Endpoint, Run
from runs.operations.start import start_run


def start_sample(actor: Actor) -> list[Run]:
    """A new project with the recorded request running and its follow-up queued."""
    endpoint, _ = Endpoint.objects.get_or_create(kind=Endpoint.Kind.RECORDED, model="recorded")
    with transaction.atomic():
        project = create_project(actor, "Recorded sample")
        return [start_run(actor, project, text, endpoint=endpoint) for text in recording()]
