"""Pages speak the reader's language. Everything else stays English."""

import gettext
import io

import polib
import pytest
from django.utils import translation

from agency.translations.catalogues import CATALOGUES, faults, updated
from projects.pages.common.translation import translated
from runs.gate.controls import Sensitivity
from runs.gate.judgement import judge
from runs.progress.lines import headline
from runs.protocol.endings import Reason
from runs.protocol.proof import Attachment, Proof, Tried
from tests.support.browser import Visitor, words
from tests.support.model import Held
from tests.support.replies import gives_up

CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.5"}


def test_each_catalogue_is_complete_and_compiled():
    assert CATALOGUES
    for path in CATALOGUES:
        catalogue, compiled = updated(path), path.with_suffix(".mo").read_bytes()
        assert faults(catalogue) == [], "Run `make translations`, and fill in what it lists."
        is_current = compiled == catalogue.to_binary()  # pytest's diff of them takes minutes.
        assert is_current, "Run `make translations`."
        assert gettext.GNUTranslations(io.BytesIO(compiled)).gettext("Sign in") != "Sign in"
    assert all(map(headline, Reason))


@pytest.mark.parametrize(
    ("english", "other"),
    [("Run %(n)s", "运行 %(m)s"), ("The {0} is {1}.", "{0!t}"), ("<b>No</b>", "否"), ("No", "")],
)
def test_a_faulty_translation_is_found(english, other):
    assert len(faults([polib.POEntry(msgid=english, msgstr=other)])) == 1


def test_stored_sentences_are_recognised_and_what_fills_them_is_kept():
    found = Sensitivity(tried=[Tried(path="app.py", name="add", hollow="gap")])
    unread = Attachment(path="a.pdf", status="partly read", note="Pages 1 to 2.")
    cases = {
        judge(found, Proof()).gaps[0]: "app.py 中的 `add` 被破坏时，没有检查能发现。",
        unread.sentence: "附件 a.pdf：部分读取。Pages 1 to 2.",
        "The username password is taken.": "用户名 password 已被占用。",
        "The coder gave up: the file {0} is empty.": "coder 放弃了：the file {0} is empty.",
        "The key was refused. Last findings:\nNone.": "密钥被拒绝。最近的意见：\nNone.",
        "plan B is unknown": "plan B is unknown",
    }
    with translation.override("zh-hans"):
        assert {english: translated(english) for english in cases} == cases
    assert [translated(english) for english in cases] == list(cases)


def test_the_browser_or_the_member_chooses_and_pushes_follow(site, api, project, model):
    stranger, member = Visitor(site), Visitor(site, api.username)
    assert "用户名" in stranger.get("/sign-in/", headers=CHINESE).text
    assert "Username" in stranger.get("/sign-in/", headers={"Accept-Language": "de"}).text
    stranger.cookies["csrftoken"] = "t" * 32
    chosen = stranger.post("/language/", "", language="zh-hans", back="/sign-in/")
    stranger.cookies |= dict(chosen.cookies)
    assert "用户名" in stranger.read(chosen.headers["Location"])

    assert "你的账户" in member.get("/", headers=CHINESE).text
    assert member.post("/language/", "", language="xx").status_code == 400
    assert member.submit("/language/", "", language="en", back="//elsewhere.invalid/") == "/"
    assert "Your account" in member.get("/", headers=CHINESE).text
    member.submit("/language/", "", language="zh-hans")
    home = f"/projects/{project.slug}/"
    assert "请求不能为空。" in member.post(home, "request", text=" ").text

    held = Held(gives_up("No way."))
    model.script(coder=[held])
    run = project.start(intent="write_code")
    held.wait()
    with member.socket(f"/runs/{run['id']}/live/") as socket:
        held.release()
        pushed = ""
        while "结束了运行：失败" not in pushed:
            pushed += words(socket.recv(30))
    assert "有角色表示无法完成" in pushed and "coder 放弃了：No way." in pushed

    assert project.wait(run)["reason"] == "The coder gave up: No way."
    exported = member.get(f"{home}audit/?export=csv").text
    assert "ended the run: failed. A role said that it cannot be done" in exported
    refused = api.post(f"projects/{project.slug}/runs/", json={}, headers=CHINESE)
    assert refused.status_code == 400 and refused.text.isascii()
