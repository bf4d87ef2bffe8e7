"""Files in and out without git."""

import gzip
import tarfile
import zipfile
from io import BytesIO
from pathlib import Path

from projects.git.exports import patch
from projects.models import Project
from projects.workspace.store import Store
from tests.support.browser import Visitor, add_member, words
from tests.support.git import Repo, address
from tests.support.site import ok


def zipped(files):
    with zipfile.ZipFile(buffer := BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files, kind="gz"):
    """A dictionary in place of the bytes sets a member's attributes."""
    with tarfile.open(fileobj=(buffer := BytesIO()), mode=f"w:{kind}") as archive:
        for name, data in files.items():
            info, special = tarfile.TarInfo(name), isinstance(data, dict)
            for key, value in (data if special else {"size": len(data)}).items():
                setattr(info, key, value)
            archive.addfile(info, BytesIO(b"" if special else data))
    return buffer.getvalue()


def kinds(project):
    return {file["path"]: file["kind"] for file in project.list("files")}


def test_archives_in_and_out_and_restoring(site, api, new_api, project):
    files = {
        "./app-1/run.sh": {"mode": 0o755},
        "./app-1/src/é.py": b"x = 1\n",
        "./app-1/same.py": {"type": tarfile.LNKTYPE, "linkname": "./app-1/src/é.py"},
        "./app-1/link": {"type": tarfile.SYMTYPE, "linkname": "src"},
        "./app-1/.git/config": b"",
        "__MACOSX/._app-1": b"",
    }
    first = ok(api.post(f"{project.path}archive/", content=tarred(files, "xz"))).json()["head"]
    expected = {"run.sh": "executable", "src/é.py": "file", "same.py": "file", "link": "link"}
    assert kinds(project) == expected and project.read("same.py") == b"x = 1\n"
    assert not Project.objects.get(slug=project.slug).web_access

    form = [("files", ("run.sh", b"true")), ("files", ("new.txt", b"n"))]
    ok(api.post(f"{project.path}uploads/", files=form))
    assert kinds(project) == expected | {"new.txt": "file"} and project.read("run.sh") == b"true"

    owner, pages = Visitor(site, api.username), f"/projects/{project.slug}/"
    archive = ok(owner.get(f"{pages}zip/?revision={first}")).content
    assert archive == ok(api.get(f"{project.path}archive/?revision={first}")).content
    fields = {"csrfmiddlewaretoken": "t" * 32, "do": "upload", "unpack": "on", "folder": "copy"}
    sent = owner._send("POST", f"{pages}upload/", data=fields, files={"files": ("a.zip", archive)})
    assert sent.status_code == 302, words(sent.text)
    assert {f"copy/{path}": kind for path, kind in expected.items()}.items() < kinds(
        project
    ).items()

    owner.submit(f"{pages}history/{first}/", "restore")
    assert kinds(project) == expected and len(project.list("revisions")) == 4
    assert api.post(f"{project.path}revisions/{first}/restore/").status_code == 409
    add_member(project, (viewer := new_api()).username, "viewer")
    for action in ("archive/", f"revisions/{first}/restore/", "upstream/pull/", "upstream/reset/"):
        assert viewer.post(project.path + action).status_code == 403


def test_bad_archives_are_refused_with_the_cause(api, project):
    claims = tarfile.TarInfo("zeros")
    claims.size = 5 << 30
    for data, cause in [
        (zipped({"../x": "x"}), "outside the workspace"),
        (zipped({"/workspace/x": "x"}), "outside the workspace"),
        (zipped({"a": "x", "a/b": "x"}), "a is not a folder"),
        (zipped({"cafe": "x"}).replace(b"cafe", b"caf\xe9"), "not UTF-8"),
        (zipped({"big": bytes(26 << 20)}), "larger than 25 MB"),
        (zipped({}), "no files"),
        (zipped({"a": "x" * 99})[:-30], "not a whole"),
        (tarred({"caf\udce9": b"x"}), "not UTF-8"),
        (tarred({"top/l": {"type": tarfile.SYMTYPE, "linkname": "../x"}}), "leaves the workspace"),
        (tarred({"pipe": {"type": tarfile.FIFOTYPE}}), "not an ordinary file"),
        (gzip.compress(claims.tobuf()), "more than 1 GB"),
        (b"Just words.", "not a whole"),
        (b"", "not a whole"),
    ]:
        refused = api.post(f"{project.path}archive/", content=data)
        assert refused.status_code in (400, 413) and cause in refused.text, (cause, refused.text)
    assert project.list("revisions") == []


def test_git_applies_a_patch(site, api, project, deliver, tmp_path):
    odd = 'a "b" é\u3000.txt'
    repo = Repo(tmp_path / "repo")
    same = {"crlf": "a\r\nb\r\n", "bare": "a\nb", odd: "1\n", "bin": b"\0\1", "feed": "a\fb\rc\n"}
    gone = {"gone": "x\n", "empty": "", "to_link": "x", "to_folder": "x", "run me": "x"}
    before = repo.commit(same | gone)
    (repo.folder / "run me").chmod(0o755)
    changed = {"crlf": "a\r\nc\r\n", "bare": "a\nc", odd: "2", "bin": bytes(range(256)) * 9}
    repo.commit(changed | dict.fromkeys(["gone", "empty", "to_folder"]) | {"feed": "a\fb\rd\n"})
    repo.commit({"to_link": Path("bin"), "to_folder/a": b"\xe9\n", "new empty": "", "n": b"\0"})
    repo("push", address(site, api, project.slug), "main")
    trees = [repo("rev-parse", f"{commit}^{{tree}}") for commit in (before, "HEAD")]
    store = Store(Project.objects.get(slug=project.slug).pk)
    repo("checkout", before)
    repo("apply", "--index", given=b"".join(patch(store, *trees)))
    assert repo("write-tree") == trees[1]

    run = deliver({"notes.txt": "Hello"})
    given = ok(api.get(f"runs/{run['id']}/patch/")).content
    assert given == Visitor(site, api.username).get(f"/runs/{run['id']}/patch/").content
    repo("apply", "--index", given=given)
    assert repo("write-tree") == Project.objects.get(slug=project.slug).tree
