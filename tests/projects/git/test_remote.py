"""Real git against `/git/{slug}.git`."""

import gzip
import os
import random
import struct
import zlib
from pathlib import Path

import httpx2
import pytest
from dulwich.object_format import SHA1
from dulwich.pack import pack_object_header

from projects.git.wire import FLUSH, NO_COMMIT, line
from projects.models import GitObject, Project
from tests.support.browser import Visitor, add_member
from tests.support.git import Repo, address
from tests.support.site import ok

LONG = "".join(f"line {number}\n" for number in range(3000))


@pytest.fixture
def url(site, api, project):
    return address(site, api, project.slug)


@pytest.fixture
def mine(tmp_path):
    return Repo(tmp_path / "mine")


def test_a_repository_goes_in_and_comes_back(site, api, project, url, mine, tmp_path, deliver):
    Repo(tmp_path / "empty", url)
    mine.commit({"long.txt": LONG, "深/é x.txt": "a", "link": Path("long.txt")}, "Begin")
    mine.commit({"long.txt": LONG + "more\n", "big.bin": random.Random(0).randbytes(2 << 20)})
    (mine.folder / "lib/vendor").mkdir(parents=True)
    mine("update-index", "--add", "--cacheinfo", f"160000,{'a' * 40},lib/vendor")
    first = mine.commit({"lib/a.txt": "a"}, "Add a submodule")
    mine("push", url, "main")  # Over a megabyte, so git sends it in chunks.
    row = Project.objects.filter(slug=project.slug)
    assert (row.get().head, row.get().web_access) == (first, False)
    history = Visitor(site, api.username).read(f"/projects/{project.slug}/history/")
    assert history.index("Add a submodule") < history.index("Begin") and "Tess Mate" in history
    assert f"{site.url}/git/" in Visitor(site, api.username).read(
        f"/projects/{project.slug}/files/"
    )

    row.update(web_access=True)
    mine.commit({"long.txt": LONG + "other\n"})
    mine("push", url, "main")  # A thin pack.
    assert row.get().web_access and project.read("long.txt").endswith(b"other\n")
    kinds = [event["kind"] for event in project.list("events")]
    assert (kinds.count("files.imported"), kinds.count("web.closed")) == (2, 1)

    shallow = Repo(tmp_path / "shallow", url, "--depth=1")
    assert shallow("rev-list", "--count", "HEAD") == "1"
    run = deliver({"lib/b.txt": "b"}, "test -f lib/a.txt")
    assert "is a submodule" in api.put(f"{project.path}files/lib/vendor/x", content="x").text
    for _ in range(40):  # So many unknown commits that git negotiates in rounds, gzipped.
        mine("commit", "--allow-empty", "-m", "Local")
    mine("fetch", url, "main")
    assert mine("diff", "--name-only", "HEAD", "FETCH_HEAD") == "lib/b.txt"
    assert mine("log", "-1", "--format=%ae", "FETCH_HEAD") == f"{api.username}@agency.invalid"
    shallow("pull")
    shallow.commit({"c.txt": "c"})
    shallow("push")
    shallow("fetch", "--unshallow")
    clone = Repo(tmp_path / "clone", url)
    assert clone("rev-parse", "HEAD~") == run["revision"]
    assert clone("log", "--format=%H") == shallow("log", "--format=%H")
    for repo in (mine, shallow, clone):
        repo.assert_sound()


def test_a_refused_push_says_what_to_do(site, new_api, project, url, mine, tmp_path):
    project.put({"notes.txt": "n"})
    mine.commit({"a.txt": "a"})
    assert "git push REMOTE master:main" in mine.refused("push", url, "main:refs/heads/master")
    advice = "--no-rebase", "--allow-unrelated-histories"
    assert " ".join(advice) in mine.refused("push", url, "main")
    mine("pull", *advice, url, "main")
    mine("push", url, "main")
    assert "git pull --rebase" in mine.refused("push", "--force", url, "HEAD~:main")
    assert "cannot be deleted" in mine.refused("push", url, ":main")

    stored = GitObject.objects.filter(project__slug=project.slug)
    good, count = mine("rev-parse", "HEAD"), stored.count()
    for files, cause in [
        ({"out": Path("../x")}, "out is a link that leaves"),
        ({"here": Path(), "up": Path("here/..")}, "up is a link that leaves"),
        ({os.fsdecode(b"caf\xe9"): "x"}, "not UTF-8"),
        ({"huge": bytes(26 << 20)}, "larger than 25 MB"),
    ]:
        mine.commit(files, "Bad")
        assert cause in mine.refused("push", url, "main")
        mine("reset", "--hard", good)
    blob, nested = mine("rev-parse", "HEAD:a.txt"), mine("rev-parse", "HEAD^{tree}")
    for _ in range(9):
        listing = "".join(f"040000 tree {nested}\td{n}\n" for n in range(10))
        nested = mine("mktree", given=listing.encode())
    trees = {nested: "50,000 files"}
    for name, cause in [("..", "outside the workspace"), (".GIT", "reserved")]:
        trees[mine("mktree", given=f"100644 blob {blob}\t{name}\n".encode())] = cause
    for tree, cause in trees.items():
        commit = mine("commit-tree", tree, "-p", good, "-m", "Bad")
        assert cause in mine.refused("push", url, f"{commit}:main")
    assert stored.count() == count

    other = new_api()
    theirs = address(site, other, project.slug)
    nothing = mine.refused("ls-remote", address(site, other, "nothing"))
    assert mine.refused("ls-remote", theirs) == nothing.replace("nothing", project.slug)
    assert "Authentication failed" in mine.refused("ls-remote", url.replace("agency_", "x"))
    add_member(project, other.username, "viewer")
    viewer = Repo(tmp_path / "viewer", theirs)
    viewer.commit({"b.txt": "b"})
    assert "Only an editor" in viewer.refused("push")


def test_bodies_that_git_would_not_send(project, url):
    def push(pack):
        body = line(f"{NO_COMMIT} {'1' * 40} refs/heads/main\0report-status") + FLUSH + pack
        zipped = {"content": gzip.compress(body), "headers": {"Content-Encoding": "gzip"}}
        return ok(httpx2.post(f"{url}/git-receive-pack", **zipped)).text

    def pack(*entries):
        return struct.pack(">4sII", b"PACK", 2, len(entries)) + b"".join(entries)

    def entry(kind, size, data, base=None):
        return bytes(pack_object_header(kind, base, size, SHA1)) + zlib.compress(data)

    swells = b"\x01\x80\x80\x80\x0a"  # A delta that promises 20 MB.
    assert "more than 2 GB" in push(pack(*[entry(7, 5, swells, bytes(20))] * 200))
    assert "damaged" in push(pack(entry(3, 1, bytes(1 << 20))))
    assert "damaged" in push(pack(entry(3, 9, b"123456789"))[:-6])
    assert "is missing" in push(pack())
    assert httpx2.post(f"{url}/git-upload-pack", content=b"nonsense").status_code == 400

    project.put({"a.txt": "a"})
    blob = project.list("files")[0]["blob"]
    asked = line(f"want {blob}") + FLUSH + line("done")
    assert "ERR Only the history" in httpx2.post(f"{url}/git-upload-pack", content=asked).text
