from itertools import count

from django.db import transaction

from projects.access import TERMINAL
from projects.operations.projects import create_project
from runs.engine.orchestrator import carry
from runs.models import Entry, Run
from runs.operations.start import start_run
from runs.protocol.steps import load_step
from runs.state import lifecycle
from runs.stretch import Stretch

_names = count(1)


class Engine:
    """Carries runs in the test's own process, so that a test can change the settings."""

    def __init__(self, machine, wait, endpoint):
        self.machine, self.wait, self._endpoint = machine, wait, endpoint

    def endpoint(self, **fields):
        endpoint = self._endpoint(name=f"talk-{next(_names)}", **fields)
        endpoint.save()
        return endpoint

    def project(self):
        return create_project(TERMINAL, f"Talk {next(_names)}")

    def start(self, endpoint, request="Do it.", project=None, **fields):
        with transaction.atomic():
            run = start_run(
                TERMINAL, project or self.project(), request, endpoint=endpoint, **fields
            )
            lifecycle.hand_to_worker(run, delay=3600)  # Out of any server's reach.
        return Stretch.take(run.pk, run.job_id, self.machine)

    def run(self, endpoint=None, *arguments, **fields):
        """The ended run, with its journal as `steps`."""
        stretch = self.start(endpoint or self.endpoint(), *arguments, **fields)
        self.wait(carry(stretch))
        run = Run.objects.get(pk=stretch.run.pk)
        run.entries = list(Entry.objects.filter(envelope__run=run).order_by("envelope", "position"))
        run.steps = [load_step(entry.step) for entry in run.entries]
        return run
