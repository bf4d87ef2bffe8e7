import logging
from typing import Any

from django.core.management.base import BaseCommand

from agency.services import run_until_signal, workshop
from agency.startup import adopt_endpoint, prepare_database
from runs.jobs.worker import work


class Command(BaseCommand):
    help = "Start one more worker."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        logging.getLogger("runs").setLevel(logging.INFO)
        prepare_database()
        adopt_endpoint()
        with workshop() as (sandbox, scratch):
            print("The worker is ready. Ctrl-C stops it.", flush=True)
            run_until_signal(work(sandbox, scratch))
