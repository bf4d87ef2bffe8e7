import socket
import sys
import sysconfig
from pathlib import Path

import pytest

import runs

STDLIB = Path(sysconfig.get_path("stdlib"))


def test_no_environment_is_inherited(run, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "test-secret")
    output = run("env; cat /proc/1/environ").output
    assert "HOME=/tmp/home" in output
    assert "test-secret" not in output


def test_the_machine_s_files_are_not_there(run, tmp_path):
    (tmp_path / "secret").touch()
    paths = [tmp_path / "secret", runs.__file__, pytest.__file__, "/etc/shadow", "/sys"]
    assert run("".join(f"test -e {path} && echo {path}\n" for path in paths)).output == ""


def test_the_base_python_s_packages_are_not_there(run):
    packages = f"{sys.base_prefix}/lib/python3*/*-packages"
    assert run(f"find {packages} -mindepth 1 2>/dev/null").output == ""


def test_hidden_paths_are_covered_even_inside_a_visible_folder(run, make_sandbox, tmp_path):
    (tmp_path / "link").symlink_to(STDLIB / "wsgiref")
    hidden = [tmp_path / "link", STDLIB / "wsgiref/util.py", STDLIB / "this.py", STDLIB / "absent"]
    look = f"ls {STDLIB}/wsgiref; cat {STDLIB}/this.py 2>/dev/null; test -w {STDLIB}/wsgiref"
    assert "util.py" in run(look).output
    outcome = run(look, make_sandbox(hidden=hidden))
    assert (outcome.output, outcome.exit_code) == ("", 1)


def test_only_the_workspace_and_temporary_folders_are_writable(run):
    places = "/ /usr /etc /dev /run /opt/sandbox /proc/sys/kernel/core_pattern"
    writable = ["/workspace", "/tmp", "/tmp/home", "/dev/shm", "/evidence"]
    outcome = run(f"for p in {places} {' '.join(writable)}; do test -w $p && echo $p; done")
    assert outcome.output.split() == writable


def test_no_capabilities_and_no_stray_descriptors(run):
    assert int(run("grep CapEff /proc/self/status").output.split()[1], 16) == 0
    assert run("ls /proc/self/fd").output.split() == ["0", "1", "2", "3"]


def test_the_only_network_is_its_own_loopback(run, folder):
    with socket.create_server(("127.0.0.1", 0)) as outside:
        (folder / "net.py").write_text(
            "import socket\n"
            f"address = 'localhost', {outside.getsockname()[1]}\n"
            "print(socket.socket().connect_ex(address) == 0)\n"
            "with socket.create_server(address):\n"
            "    print(socket.socket().connect_ex(address) == 0)\n"
        )
        assert run("python net.py").output == "False\nTrue\n"


def test_commands_share_no_temporary_files(run):
    assert run("touch /tmp/left").exit_code == 0
    assert run("test -e /tmp/left").exit_code == 1
