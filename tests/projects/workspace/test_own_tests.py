from projects.access import TERMINAL
from projects.models import EMPTY_TREE
from projects.operations.projects import create_project
from projects.workspace.own_tests import find_test_command
from projects.workspace.store import Content, Store

DJANGO = {"manage.py": "DJANGO_SETTINGS_MODULE", "shop/test_cart.py": ""}
CASES = [
    (DJANGO, "python manage.py test"),
    (DJANGO | {"setup.cfg": "[tool:pytest]"}, "pytest -q"),
    ({"src/shop/tests/test_cart.py": "", "Makefile": "test:"}, "pytest -q"),
    ({"package.json": '{"scripts": {"a": "${B} \\"", "test": "jest"}}'}, "npm test"),
    ({"package.json": '{"scripts": {"test": "echo \\"Error: no test specified\\""}}'}, ""),
    ({"Makefile": "all:\ntest: all\n"}, "make test"),
    ({"README.md": ""}, ""),
]


def test_the_command_follows_the_files(db):
    store = Store(create_project(TERMINAL, "Suites").pk)
    for files, command in CASES:
        edits = {path: Content(text.encode()) for path, text in files.items()}
        assert find_test_command(store, store.apply(EMPTY_TREE, edits)) == command
