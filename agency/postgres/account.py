"""Who Postgres runs as. It refuses to run as root."""

import os
import pwd
import subprocess
from dataclasses import dataclass
from pathlib import Path

from agency.home import StartupError


@dataclass(frozen=True)
class Account:
    uid: int  # The owner of the cluster's files.
    launcher: tuple[str, ...] = ()  # Goes before each Postgres command.

    def take(self, folder: Path) -> None:
        if folder.stat().st_uid == self.uid:
            return
        # chown does the top folder last, so an interrupted change is taken up again.
        if problem := _problem("chown", "-R", f"{self.uid}:{os.getegid()}", str(folder)):
            raise StartupError(f"Cannot hand {folder} to user {self.uid}.\n{problem}")


def account() -> Account:
    if os.geteuid() != 0:
        return Account(os.geteuid())
    problems = []
    for candidate in _stand_ins_for_root():
        problem = _problem(*candidate.launcher, "true")
        if not problem:
            return candidate
        problems.append(problem)
    raise StartupError(
        "Postgres refuses to run as root, and this machine allows no way to run it as another "
        "user. Run Agency as an ordinary user, or set DATABASE_URL.\n" + "\n".join(problems)
    )


def _stand_ins_for_root() -> list[Account]:
    try:
        nobody = pwd.getpwnam("nobody").pw_uid
    except KeyError:
        nobody = 65534
    in_user_namespace = ("unshare", f"--map-user={nobody}", f"--map-group={nobody}")
    # For containers, which block user namespaces. The one capability that is kept lets Postgres
    # reach its files inside root's private folders; without the secure bit, access(2) ignores it.
    as_nobody = (
        "setpriv",
        f"--reuid={nobody}",
        f"--regid={nobody}",
        "--clear-groups",
        "--inh-caps=-all,+dac_override",
        "--ambient-caps=+dac_override",
        "--securebits=+no_setuid_fixup",
        "--pdeathsig=keep",
    )
    return [Account(0, in_user_namespace), Account(nobody, as_nobody)]


def _problem(*command: str) -> str | None:
    try:
        result = subprocess.run(command, capture_output=True, text=True)
    except OSError as error:
        return f"{command[0]}: {error.strerror}"
    return (result.stderr.strip() or f"{command[0]} failed") if result.returncode else None
