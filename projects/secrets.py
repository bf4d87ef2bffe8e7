"""Keeping other services' keys in the database, under the site's secret key."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet
from django.utils.crypto import salted_hmac


def seal(secret: str) -> str:
    return _cipher().encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    return _cipher().decrypt(sealed).decode()


def _cipher() -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac("agency.seal", "", algorithm="sha256").digest()))
