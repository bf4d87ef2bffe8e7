import asyncio

import pytest

from runs.sandbox import Sandbox, SandboxError, cures
from tests.support.site import AGENCY, agency, environment

APPARMOR = {"kernel.apparmor_restrict_unprivileged_userns": "1"}


def refusal(bwrap, scratch):
    with pytest.raises(SandboxError) as error:
        asyncio.run(Sandbox(bwrap, scratch).test())
    return str(error.value)


def test_a_working_sandbox_passes(sandbox):
    assert asyncio.run(sandbox.test()) is None


def test_a_missing_bubblewrap(tmp_path):
    assert "apt install bubblewrap" in refusal(tmp_path / "bwrap", tmp_path)


def test_a_missing_folder_is_not_a_command_that_failed(run, folder):
    folder.rmdir()
    with pytest.raises(SandboxError, match=str(folder)):
        run("true")


@pytest.mark.parametrize(
    ("error", "settings", "container", "cure"),
    [
        ("loopback: Failed RTM_NEWADDR", APPARMOR, False, 'profile agency-bwrap "{bwrap}"'),
        ("setting up uid map: Permission denied", APPARMOR, True, "unprivileged_userns = 0"),
        ("No permissions to create new namespace", {}, True, "seccomp=unconfined"),
        ("Can't mount proc on /newroot/proc", {}, True, "systempaths=unconfined"),
        ("Creating new namespace failed", {"user.max_user_namespaces": "0"}, False, "= 15000"),
        ("Unknown option --size", {}, False, "0.8 or later"),
    ],
)
def test_each_refusal_has_its_cure(tmp_path, monkeypatch, error, settings, container, cure):
    bwrap = tmp_path / "bwrap"
    bwrap.write_text(f'#!/bin/sh\necho "bwrap: {error}" >&2; exit 1\n')
    bwrap.chmod(0o755)
    monkeypatch.setattr(cures, "_sysctl", lambda name: settings.get(name, ""))
    monkeypatch.setattr(cures, "_in_container", lambda: container)
    message = refusal(bwrap, tmp_path)
    assert error in message
    assert cure.format(bwrap=bwrap) in message


def test_root_without_capabilities_is_told_to_be_someone_else(tmp_path):
    powerless = ["unshare", "--map-root-user", "setpriv", "--bounding-set=-all", "--inh-caps=-all"]
    env = environment(tmp_path, DATABASE_URL="none")
    found = agency(env, *powerless[1:], AGENCY, "doctor", program=powerless[0]).stdout
    assert "as an ordinary user" in found and "seccomp" not in found
