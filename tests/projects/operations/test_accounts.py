"""Users, passwords and tokens."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.utils import timezone

from projects.access import TERMINAL, Actor, recheck
from projects.errors import Conflict, Forbidden, Throttled
from projects.live.listener import watching
from projects.models import Attempt, Site, Token, User
from projects.operations.accounts import setup_code
from projects.operations.passwords import WINDOW, guessing, sign_in_limits
from projects.operations.tokens import find_token
from projects.operations.users import update_user
from tests.support.accounts import PASSWORD, assert_shut, stranger
from tests.support.browser import Visitor
from tests.support.site import Project, ok


def id_of(client):
    return ok(client.get("me/")).json()["user"]["id"]


def test_a_limited_token_stays_within_its_limits(site, new_api):
    api = new_api(admin=True)
    inside, outside = Project(api, "Inside"), Project(api, "Outside")
    [me], rule = inside.list("members"), {"text": "Be brief."}
    page = Visitor(site, api.username).post("/account/", "token", name="held", project=inside.slug)
    [secret] = re.findall(r"agency_[\w-]{43}", page.text)
    reading = ok(api.post("me/tokens/", json={"name": "reading", "read_only": True})).json()
    brief = ok(api.post("me/tokens/", json={"name": "brief", "days": 1})).json()
    assert api.post("me/tokens/", json={"name": "brief"}).status_code == 409
    assert api.post("me/tokens/", json={"name": "x", "days": 10**30}).status_code == 400
    assert new_api().post("me/tokens/", json={"name": "x", "project": "inside"}).status_code == 404
    assert "agency_" not in ok(api.get("me/tokens/")).text + str(list(Token.objects.values()))

    def git(client, project, service):
        address = f"{site.url}/git/{project.slug}.git/info/refs?service=git-{service}-pack"
        return client.get(address).status_code

    secrets = secret, reading["secret"], brief["secret"]
    held, reader, expiring = clients = [site.client(secret) for secret in secrets]
    ok(held.post(f"{inside.path}rules/", json=rule))
    assert [row["slug"] for row in ok(held.get("projects/")).json()["results"]] == [inside.slug]
    assert held.get(outside.path).status_code == git(held, outside, "upload") == 404
    assert git(held, inside, "receive") == git(reader, outside, "upload") == 200
    assert reader.post(f"{inside.path}rules/", json=rule).status_code == 403
    assert reader.delete(f"{inside.path}members/{me['id']}/").status_code == 403
    assert git(reader, inside, "receive") == 403
    ways_in = {
        "me/tokens/": {"name": "wider"},
        "me/password/": {"old": "", "new": PASSWORD},
        "site/links/": {},
        f"site/users/{id_of(api)}/reset/": {},
        f"{inside.path}invitations/": {"level": "owner"},
    }
    for client in clients:
        assert {client.post(path, json=body).status_code for path, body in ways_in.items()} == {403}
    for client in held, reader:
        for path, body in {"projects/": {"name": "New"}, "sample/": {}}.items():
            assert client.post(path, json=body).status_code == 403
        for path in "endpoints/", "site/users/", "site/events/", "me/tokens/":
            assert client.get(path).status_code == 403

    actor = Actor.of_token(find_token(reading["secret"]), "api")
    assert new_api().delete(f"me/tokens/{reading['id']}/").status_code == 404
    assert recheck(actor) == actor
    ok(api.delete(f"me/tokens/{reading['id']}/"))
    with pytest.raises(Forbidden):
        recheck(actor)
    Token.objects.filter(pk=brief["id"]).update(expires_at=timezone.now())
    assert reader.get("me/").status_code == git(expiring, inside, "upload") == 401
    for client in clients:
        client.close()


def test_a_watcher_is_woken_when_its_token_expires():
    async def watch():
        with watching(0, timezone.now() - timedelta(seconds=0.9)) as news:
            news.clear()
            return await asyncio.wait_for(news.wait(), 10)

    with ThreadPoolExecutor() as pool:  # This thread may hold Playwright's loop.
        assert pool.submit(asyncio.run, watch()).result()


def test_deactivating_shuts_a_user_out_and_keeps_their_projects_owned(site, api, new_api):
    admin, user = new_api(admin=True), Visitor(site, api.username)
    boss, user_id = Visitor(site, admin.username), id_of(api)
    alone, shared = Project(api, "Alone"), Project(api, "Shared")
    shared.add("members", username=new_api().username, level="owner")
    invitation = shared.add("invitations", level="owner")["url"]
    assert user.get("/users/").status_code == 403
    with user.socket(f"/projects/{shared.slug}/live/") as socket:  # It gets no event.
        boss.submit("/users/", "deactivate", id=user_id)
        assert_shut(socket)
    assert ok(admin.get(alone.path)).json()["for_administrators"]
    assert admin.get(shared.path).status_code == user.get(invitation).status_code == 404
    release = f"{alone.path}members/administrators/"
    assert admin.delete(release).status_code == 409

    ok(admin.patch(f"site/users/{user_id}/", json={"active": True}))
    assert api.get("me/").status_code == 401 and user.get("/").status_code == 302
    ok(admin.delete(release))
    assert admin.get(alone.path).status_code == 404

    second = new_api(admin=True)
    used, lapsed = (
        ok(second.post("site/links/", json={"administrator": True})).json()["url"] for _ in "12"
    )
    stranger(site).submit(used, "sign_up", username="deputy", password=PASSWORD)
    assert User.objects.get(username="deputy").is_superuser
    boss.submit("/users/", "demote", id=id_of(second))
    assert user.get(lapsed).status_code == 404
    assert f"made {second.username} an ordinary user" in boss.read("/audit/")


def test_an_administrator_stays_and_the_set_up_link_stays_dead(db):
    with transaction.atomic():
        User.objects.update(is_superuser=False)
        Site.objects.update(is_set_up=False)
        token_only = User.objects.create(username="token-only", is_superuser=True, password="!")
        assert setup_code()
        first = User.objects.create(username="first", is_superuser=True, password="hashed")
        update_user(TERMINAL, first.pk, administrator=False)
        assert setup_code() is None
        for change in {"administrator": False}, {"active": False}:
            with pytest.raises(Conflict):
                update_user(TERMINAL, token_only.pk, **change)
        with pytest.raises(Forbidden):  # Their request began before they were unmade.
            update_user(Actor.of(first), first.pk, administrator=True)
        transaction.set_rollback(True)


def test_a_password_is_reset_changed_and_guarded(site, api):
    name, newer = api.username, "another long password"
    old_session, own, attacker = Visitor(site, name), stranger(site), stranger(site)
    [link] = re.findall(r"/reset/[\w-]+/", site.command("password", name).stdout)
    assert old_session.post(link, "accept").status_code == 409
    assert own.post(link, "sign_up", username="spare", password=PASSWORD).status_code == 409
    cookies = dict(own.post(link, "reset", password=PASSWORD).cookies)
    assert own.get(link).status_code == 404 and old_session.get("/").status_code == 302

    own.cookies |= cookies
    assert own.post("/account/", "password", old="wrong", new=newer).status_code == 400
    own.cookies |= dict(own.post("/account/", "password", old=PASSWORD, new=newer).cookies)
    assert "Your password is changed" in own.read("/account/")
    with own.socket(f"/projects/{Project(api, 'Quiet').slug}/live/") as socket:
        own.submit("/sign-out/", "")
        assert_shut(socket)

    def guess(_):
        try:
            with guessing(sign_in_limits(name, "127.0.0.1", None)):
                raise KeyError
        except (KeyError, Throttled) as error:
            return type(error)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:  # In this process, so the server must share the count.
        assert list(pool.map(guess, range(12))).count(KeyError) == 5
    turned = attacker.post("/sign-in/", "", username=f" {name}", password=newer)
    assert turned.status_code == 429 and "Try again in 15 min" in turned.text
    own.submit("/sign-in/", "", username=name, password=newer)
    Attempt.objects.update(created_at=timezone.now() - WINDOW)
    attacker.submit("/sign-in/", "", username=name, password=newer)
