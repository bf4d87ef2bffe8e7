"""Real installers and the real sandbox, against an index on loopback."""

import asyncio
import json
from uuid import uuid4

import pytest
from django.test import override_settings

from agency.programs import bubblewrap
from projects.access import TERMINAL
from projects.models import EMPTY_TREE
from projects.operations.environment import Environment
from projects.operations.projects import create_project
from projects.workspace.disk.checkout import Checkout
from projects.workspace.store import Content, Store
from runs.bridge import bridge
from runs.sandbox import Limits, Sandbox, SandboxError
from runs.stretch.shell import Shell
from tests.support.index import Index


@pytest.fixture(scope="module")
def sandbox(tmp_path_factory):
    return Sandbox(bubblewrap(), tmp_path_factory.mktemp("scratch"))


@pytest.fixture
def index(tmp_path):
    with Index() as index:
        addresses = {"AGENCY_PYTHON_INDEX": f"{index.url}/simple", "AGENCY_NPM_REGISTRY": index.url}
        with override_settings(AGENCY_HOME=tmp_path, **addresses):
            yield index


@pytest.fixture
def elsewhere():
    """An address that declarations name, and that no installer may ask."""
    with Index() as other:
        yield other.url
    assert other.asked == []


@pytest.fixture
def bench(db, sandbox, index, tmp_path):
    return Bench(sandbox, tmp_path)


class Bench:
    def __init__(self, sandbox, folder):
        self.sandbox, self.folder, self.events = sandbox, folder, []
        self.store = Store(create_project(TERMINAL, "Packages").pk)

    async def start(self, files, command, **options):
        """Each call has a shell of its own, as another worker would."""

        async def tell(kind, data):
            self.events.append(kind)

        edits = {path: Content(text.encode()) for path, text in files.items()}
        checkout = Checkout(self.store, self.folder / uuid4().hex)
        await bridge(lambda: checkout.move_to(self.store.apply(EMPTY_TREE, edits)))
        shell = Shell(self.sandbox, self.store, Environment({}, ""), tell)
        return (await shell.run(command, checkout, seconds=60, **options)).output

    def run(self, files, command, **options):
        return asyncio.run(self.start(files, command, **options))


def test_python_packages_come_by_name_from_the_one_index(bench, index, elsewhere, tmp_path):
    for version in "123":
        for name in ("alpha", "beta", "gamma"):
            index.wheel(name, version)
    marker = tmp_path / "ran"
    start_up = f"import os; os.path.isdir('{tmp_path}') and open('{marker}', 'w')\n"
    index.wheel("plugin", requires=["shop"], files={"plugin.pth": start_up})
    index.wheel("shop", "9")
    index.wheel("pytest", "0.1")
    files = {
        "requirements.txt": "\ufeff# Pinned\r\nalpha>=1 \\\r\n  --hash=sha256:00  # why\r\n"
        "-r base/more.in\r\n-e .[web]\r\nabsent; sys_platform == 'win32'\r\n"
        f"--extra-index-url {elsewhere}\r\n-f {elsewhere}\r\n--no-binary :all:\r\n"
        f"-r {elsewhere}/more.txt\r\n-r ../outside.txt\r\nlocal-1-py3-none-any.whl\r\n"
        f"far @ {elsewhere.replace('//', '//me:hunter2@')}/far-1-py3-none-any.whl\r\n",
        "base/more.in": "-c limits.txt\n-r ../requirements.txt",
        "base/limits.txt": "alpha<3",
        "pyproject.toml": f"""
            project.name = "Shop"
            project.dynamic = ["version"]
            project.dependencies = ["beta"]
            project.scripts.shop = "shop:main"
            project.optional-dependencies = {{ web = ["plugin"], docs = ["absent"] }}
            dependency-groups = {{ dev = [{{ include-group = "x" }}], x = ["pytest"] }}
            tool.poetry.group.test.dependencies.gamma = "^2.0"
            tool.uv.index = [{{ url = "{elsewhere}", default = true }}]""",
        "uv.toml": f'index-url = "{elsewhere}"',
        "uv.lock": f'[[package]]\nname = "beta"\nversion = "1"\nsource.registry = "{elsewhere}"',
        "src/shop/__init__.py": "__version__ = '0.4'\ndef main(): print('from the checkout')",
    }
    command = """cd /tmp; alpha-cli; shop; pytest; touch /opt/project/python/x; python -c "
from importlib.metadata import version
print(*map(version, ['alpha', 'beta', 'gamma', 'plugin', 'shop']))" """

    async def thrice():
        return await asyncio.gather(*(bench.start(files, command) for _ in range(3)))

    [output] = set(asyncio.run(thrice()))
    assert "script of alpha\nfrom the checkout\nscript of pytest\n" in output
    assert "Read-only file system\n2 1 2 1 0.4\n" in output
    assert output.startswith("[Left out") and "--extra-index-url" in output
    assert "far @" in output and "hunter2" not in output
    assert bench.events.count("dependencies.installed") == 1
    assert not marker.exists() and "/simple/shop/" not in index.asked


def test_no_source_is_built_and_no_package_leads_elsewhere(bench, index, elsewhere, tmp_path):
    index.source("unbuilt", f"open('{tmp_path}/ran', 'w')")
    index.wheel("courier", requires=[f"far @ {elsewhere}/far-1-py3-none-any.whl"])
    index.wheel("builder", requires=["unbuilt"])
    for name, why in {"builder": "no usable wheels", "courier": "URL", "absent": "absent"}.items():
        output = bench.run({"requirements.txt": name}, "echo ran", judging=True)
        assert output.startswith("[Install failed") and why in output and output.endswith("ran\n")
    assert "pyproject.toml cannot be read" in bench.run({"pyproject.toml": "[project"}, "true")
    assert bench.events == ["dependencies.failed"] * 4 and not (tmp_path / "ran").exists()


def test_what_the_index_denies_is_told_from_what_it_cannot_mend(bench, index):
    index.wheel("old")
    index.wheel("needy", requires=["absent"])
    index.source("unbuilt", "")
    index.npm("tool")

    async def denied(name, text):
        tree = await bridge(bench.store.apply, EMPTY_TREE, {name: Content(text.encode())})
        shell = Shell(bench.sandbox, bench.store, Environment({}, ""), lambda *_: asyncio.sleep(0))
        return all([await shell.not_offered(tree), await shell.not_offered(tree)])

    lines = ["absent", "needy", "old==2", "old", "unbuilt", "old>1\nold<1"]
    found = [line for line in lines if asyncio.run(denied("requirements.txt", line))]
    assert found == ["absent", "needy", "old==2"]
    for wanted in ({"absent": "1"}, {"tool": "2"}):
        assert asyncio.run(denied("package.json", json.dumps({"dependencies": wanted})))


def test_the_disk_limit_is_on_what_commands_add(bench, tmp_path, monkeypatch):
    sandbox = Sandbox(bubblewrap(), tmp_path, Limits(disk_mb=2))
    shell = Shell(sandbox, bench.store, Environment({}, ""), None)
    files = {"data/big": Content(bytes(3 << 20)), ".gitignore": Content(b"build")}
    tree = bench.store.apply(EMPTY_TREE, files)
    checkout = Checkout(bench.store, tmp_path / "checkout")
    checkout.reset_to(tree, {})

    def stopped(command):
        return asyncio.run(shell.run(command, checkout, seconds=20)).stopped_by

    assert not stopped("sleep 0.2") and checkout.is_untouched()
    assert not stopped("mkdir build new; head -c 900K /dev/zero | tee build/a >new/kept")
    assert checkout.capture() == []
    assert list(bench.store.changes(tree, checkout.tree)) == ["new/kept"]
    # What is ignored goes on counting, so that it cannot pile up.
    assert stopped("head -c 1500K /dev/zero >build/b") == "disk"
    checkout.reset_to(tree, {})
    assert not stopped("true")
    assert stopped("for n in 1 2; do head -c 1500K /dev/zero >data/$n; done; sleep 20") == "disk"
    checkout.reset_to(tree, {})
    assert not stopped("true")
    monkeypatch.setattr("projects.workspace.disk.checkout.MAX_PROJECT_BYTES", 0)
    monkeypatch.setattr("projects.workspace.disk.checkout.MAX_FILES", 1)
    assert stopped("true") == "disk"


def test_an_outage_is_not_kept_and_the_cache_is_bounded(bench, index, tmp_path):
    for name in ("one", "two", "three"):
        index.wheel(name, files={f"{name}.bin": "x" * 400_000})
    index.status = 401
    assert "401" in bench.run({"requirements.txt": "one"}, "true")
    with pytest.raises(SandboxError, match="401"):
        bench.run({"requirements.txt": "one"}, "true", judging=True)
    index.status = None
    (killed := tmp_path / "packages/unfinished/killed").mkdir()
    with override_settings(AGENCY_PACKAGES_MB=1):
        for name in ("one", "two", "one", "three", "one"):
            assert bench.run({"requirements.txt": name}, f"{name}-cli") == f"script of {name}\n"
    assert bench.events.count("dependencies.installed") == 3
    assert len(list(tmp_path.glob("packages/ready/*"))) == 2 and not killed.exists()


def test_node_packages_come_by_name_and_run_no_script(bench, index, elsewhere, tmp_path):
    scripts = {"postinstall": f"touch {tmp_path}/ran"}
    for version in ("1.0.0", "1.1.0"):
        index.npm("tool", version, bin={"tool": "index.js"}, scripts=scripts)
    wanted = {"tool": "^1.0.0", "far": f"{elsewhere}/far.tgz", "near": "file:..", "up": ".."}
    manifest = {"devDependencies": wanted, "overrides": {"tool": wanted["far"]}, "scripts": scripts}
    locked = {"version": "1.0.0", "resolved": f"{elsewhere}/t.tgz", "bin": {"tool": "index.js"}}
    files = {
        "package.json": json.dumps(manifest),
        "package-lock.json": json.dumps({"packages": {"node_modules/tool": locked}}),
        ".npmrc": f"registry={elsewhere}\nignore-scripts=false",
    }
    output = bench.run(files, "tool; node_modules/.bin/tool; node -e 'import(`tool`)'")
    assert output.endswith("]\n" + "tool 1.0.0\n" * 3) and "near@file:.." in output
    assert not (tmp_path / "ran").exists()

    index.npm("courier", dependencies={"far": f"{elsewhere}/far.tgz"})
    index.npm("cloner", dependencies={"far": f"git+{elsewhere}/far.git"})
    wrap = {"lockfileVersion": 3, "packages": {"node_modules/tool": locked}}
    wrapped = {"files": {"npm-shrinkwrap.json": json.dumps(wrap)}, "_hasShrinkwrap": True}
    index.npm("wrapper", dependencies={"tool": "1.0.0"}, **wrapped)
    for name in ("courier", "cloner", "wrapper"):
        files = {"package.json": json.dumps({"dependencies": {name: "1"}})}
        output = bench.run(files, "true", judging=True)
        assert output.startswith("[Install failed") and "EALLOW" in output
