"""Why the sandbox did not start, and what to do about it."""

import os
import re
from pathlib import Path

from runs.sandbox.host import kernel_value

_REFUSED = re.compile(r"namespace|uid map|RTM_NEW|mount|slave|pivot_root|not permitted", re.I)
_SWITCHES = {"kernel.unprivileged_userns_clone": 1, "user.max_user_namespaces": 15000}
_CAP_SETFCAP = 1 << 31

_INSTALL = """\
Install bubblewrap 0.8 or later, for example with `sudo apt install bubblewrap`."""
_CONTAINER = """\
This container may not create namespaces. Start it with these options:

  docker run --security-opt seccomp=unconfined --security-opt apparmor=unconfined \\
    --security-opt systempaths=unconfined ...

In a Compose file, list the same three under `security_opt`. Podman calls the last `unmask=ALL`."""
_CONTAINER_HOST = """\
The host's AppArmor restricts user namespaces too. Run this on the host:

echo 'kernel.apparmor_restrict_unprivileged_userns = 0' | sudo tee /etc/sysctl.d/60-agency.conf
sudo sysctl --system"""
_APPARMOR = """\
AppArmor keeps bubblewrap from using user namespaces. Allow it, for this one program:

sudo tee /etc/apparmor.d/agency-bwrap <<'EOF'
abi <abi/4.0>,
include <tunables/global>
profile agency-bwrap "{bwrap}" flags=(unconfined) {{
  userns,
}}
EOF
sudo apparmor_parser -r /etc/apparmor.d/agency-bwrap"""
_SYSCTL = """\
User namespaces are switched off. Switch them on (on the host, if this is a container):

echo '{name} = {value}' | sudo tee /etc/sysctl.d/60-{name}.conf
sudo sysctl --system"""
_ROOT = """\
Root can use a user namespace only with the capability CAP_SETFCAP, which this process lacks. Run
Agency as an ordinary user, who needs none."""
_GENERAL = """\
It needs Linux with user namespaces, and read access to Python and the workspace."""


def explain(bwrap: Path, error: str) -> str:
    cures = _cures(bwrap, error) or [_GENERAL]
    return "\n\n".join([f"The sandbox could not start: {error.strip()}", *cures])


def _cures(bwrap: Path, error: str) -> list[str]:
    if not os.access(bwrap, os.X_OK) or "Unknown option" in error:
        return [_INSTALL]
    if not _REFUSED.search(error):
        return []
    if "uid map" in error and _is_root_without_setfcap():
        return [_ROOT]
    cures = [
        _SYSCTL.format(name=name, value=value)
        for name, value in _SWITCHES.items()
        if _sysctl(name) == "0"
    ]
    apparmor = _sysctl("kernel.apparmor_restrict_unprivileged_userns") == "1"
    if _in_container():
        cures += [_CONTAINER, _CONTAINER_HOST] if apparmor else [_CONTAINER]
    elif apparmor:
        cures.append(_APPARMOR.format(bwrap=bwrap.resolve()))
    return cures


def _sysctl(name: str) -> str:
    return kernel_value("/proc/sys/" + name.replace(".", "/"))


def _is_root_without_setfcap() -> bool:
    held = re.search(r"CapEff:\s*(\w+)", kernel_value("/proc/self/status"))
    return os.geteuid() == 0 and held is not None and not int(held[1], 16) & _CAP_SETFCAP


def _in_container() -> bool:
    marks = ("/.dockerenv", "/run/.containerenv")
    return "KUBERNETES_SERVICE_HOST" in os.environ or any(Path(mark).exists() for mark in marks)
