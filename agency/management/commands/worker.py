import logging
from contextlib import suppress
from typing import Any

from agency.model_settings import adopt_endpoint
from agency.services import run_until_signal, workshop
from agency.terminal.command import DatabaseCommand
from agency.terminal.signals import Stopped
from runs.jobs.worker import work


class Command(DatabaseCommand):
    help = "Start one more worker."

    def handle(self, **options: Any) -> None:
        logging.getLogger("runs").setLevel(logging.INFO)
        adopt_endpoint()
        with workshop() as (sandbox, scratch), suppress(Stopped):
            print("The worker is ready. Ctrl-C stops it.", flush=True)
            run_until_signal(work(sandbox, scratch))
