"""This file can be loaded before Django is set up, so its fixtures import what needs Django."""

import asyncio

import pytest

from runs.llm.exchange import Ask
from runs.protocol.steps import Prompt
from tests.runs.llm.servers import AnyProvider
from tests.support.model import KEY


@pytest.fixture(scope="session")
def any_provider():
    server = AnyProvider()
    yield server
    server.close()


@pytest.fixture
def server(any_provider):
    any_provider.reset()
    yield any_provider
    assert not any_provider.faults and not any_provider.queue


@pytest.fixture
def endpoint(server):
    """Makes an unsaved endpoint. Whichever provider it names, its address is the test's server."""
    from projects.secrets import seal
    from runs.models import Endpoint

    def make(key=KEY, **fields):
        usual = {"base_url": server.url, "model": "m", "kind": "chat", "provider": "other"}
        return Endpoint(**usual | fields, sealed_key=seal(key))

    return make


@pytest.fixture
def worker():
    """One worker's `ModelClient`, and a way to wait for them."""
    from runs.llm.client import ModelClient

    models = ModelClient()
    with asyncio.Runner() as runner:
        yield models, runner.run
        runner.run(models.close())


@pytest.fixture
def ask(endpoint, worker):
    """One call, after these steps."""
    from runs.tools import TOOLS

    models, wait = worker

    def call(*steps, limit=None, on_text=None, **fields):
        steps = [Prompt(system="System.", user="User."), *steps]
        question = Ask("coder", steps, [TOOLS["write_file"].offer()], limit, on_text)
        return wait(models.complete(endpoint(**fields), question))

    return call


@pytest.fixture(scope="module")
def shop(db):
    from agency.services import workshop

    with workshop() as parts:
        yield parts


@pytest.fixture
def engine(shop, endpoint, worker):
    from runs.models import Endpoint
    from runs.stretch import Machine
    from tests.runs.llm.engine import Engine

    engine = Engine(Machine(shop[0], worker[0], shop[1]), worker[1], endpoint)
    yield engine
    Endpoint.objects.filter(name__startswith="talk-").update(deleted=True)
