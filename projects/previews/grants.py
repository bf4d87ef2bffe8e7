"""The signed address at which one person may see one tree as a web site."""

from datetime import timedelta

from django.core import signing
from django.utils.translation import gettext as _

from projects.access import Actor, recheck, visible_projects
from projects.errors import Forbidden
from projects.models import Project, Token, User

LIFETIME = timedelta(hours=1)


def preview_root(actor: Actor, project: Project, tree: str) -> str:
    """A sandboxed page sends no cookies, so its address has to say who is looking."""
    assert actor.user, "only pages and the API offer this"
    claim = f"{actor.user.pk}.{actor.grant.pk if actor.grant else 0}.{project.pk}.{tree}"
    return f"/preview/{_signer(actor.user).sign(claim)}/"


def granted_tree(key: str) -> tuple[Project, str]:
    """What a preview's address grants, while the person who got it may still see the project."""
    ended = Forbidden(_("This preview has ended. Open it again from the project's files."))
    user_id = key.partition(".")[0]
    is_id = user_id.isdecimal() and len(user_id) < 19
    if not is_id or (user := User.objects.filter(pk=int(user_id)).first()) is None:
        raise ended
    try:
        _user, token_id, project_id, tree = _signer(user).unsign(key, LIFETIME).split(".")
        token = Token.objects.get(pk=token_id) if int(token_id) else None
        actor = recheck(Actor.of_token(token, "api") if token else Actor.of(user))
        return visible_projects(actor).get(pk=project_id), tree
    except (signing.BadSignature, Forbidden, Token.DoesNotExist, Project.DoesNotExist):
        raise ended from None


def _signer(user: User) -> signing.TimestampSigner:
    """A new password ends previews, as it ends sessions."""
    return signing.TimestampSigner(sep=".", salt=f"preview {user.get_session_auth_hash()}")
