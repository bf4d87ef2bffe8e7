"""Who may see a preview, and for how long."""

import time
from unittest.mock import patch

import httpx2

from projects.access import Actor
from projects.models import Project, User
from projects.previews.grants import LIFETIME, preview_root
from tests.support.site import Project as ApiProject
from tests.support.site import ok


def test_a_previews_address_grants_one_tree_for_a_while(site, api):
    project = ApiProject(api)
    project.put({"index.html": "Old"})
    url = ok(api.get(f"{project.path}preview/")).json()["url"]
    old_tree = Project.objects.get(slug=project.slug).tree
    project.put({"index.html": "New", "later.txt": "Later"})
    assert httpx2.get(url).text.endswith("</script>Old")
    assert (httpx2.get(url + "later.txt").status_code, httpx2.post(url).status_code) == (404, 405)

    row, user = Project.objects.get(slug=project.slug), User.objects.get(username=api.username)
    own = site.url + preview_root(Actor.of(user), row, row.tree)
    with patch("time.time", return_value=time.time() - LIFETIME.total_seconds() - 5):
        expired = site.url + preview_root(Actor.of(user), row, row.tree)
    for refused in (expired, url.replace(old_tree, row.tree), f"{site.url}/preview/%00/"):
        assert httpx2.get(refused).status_code == 403
    user.tokens.all().delete()
    assert (httpx2.get(url).status_code, httpx2.get(own).status_code) == (403, 200)
    user.set_unusable_password()
    user.save()
    assert httpx2.get(own).status_code == 403
