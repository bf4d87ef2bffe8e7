import pytest

from tests.support.replies import gives_up


@pytest.fixture
def use(project, model):
    """The coder sends these replies. Returns its tool results, and a reader of its draft."""

    def play(*replies):
        model.script(coder=[*replies, gives_up()])
        run = project.code()
        assert run["reason_code"] == "gave_up", run["reason"]

        def read(path):
            response = project.api.get(f"runs/{run['id']}/files/{path}")
            return response.content if response.is_success else None

        return model.asked("coder")[-1].results, read

    return play
