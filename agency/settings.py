"""Every setting that a person can change is an environment variable, listed in docs/settings.md."""

import os
from pathlib import Path
from urllib.parse import urlsplit

from django.http.request import split_domain_port

from agency.environment import database, number, site_address, web_address
from agency.home import home, secret_key

AGENCY_HOME = home()
AGENCY_URL = site_address()
AGENCY_MODEL = os.environ.get("AGENCY_MODEL", "").strip()
OPENAI_BASE_URL = web_address("OPENAI_BASE_URL")
OPENAI_API_KEY = os.environ.get("OPENAI_API_KEY", "").strip()
AGENCY_CONNECT_SECONDS = number("AGENCY_CONNECT_SECONDS", 20, least=0.1)
AGENCY_FIRST_TOKEN_SECONDS = number("AGENCY_FIRST_TOKEN_SECONDS", 900, least=0.1)
AGENCY_SILENCE_SECONDS = number("AGENCY_SILENCE_SECONDS", 600, least=0.1)
AGENCY_CALL_SECONDS = number("AGENCY_CALL_SECONDS", 3600, least=0.1)
AGENCY_COMMAND_SECONDS = number("AGENCY_COMMAND_SECONDS", 300, least=0.1)
AGENCY_CONTROL_SECONDS = number("AGENCY_CONTROL_SECONDS", 180)
AGENCY_PYTHON_INDEX = web_address("AGENCY_PYTHON_INDEX")
AGENCY_NPM_REGISTRY = web_address("AGENCY_NPM_REGISTRY")
AGENCY_INSTALL_SECONDS = number("AGENCY_INSTALL_SECONDS", 600, least=0.1)
AGENCY_PACKAGES_MB = number("AGENCY_PACKAGES_MB", 10_000, least=1)
AGENCY_FETCH_SECONDS = number("AGENCY_FETCH_SECONDS", 30, least=0.1)
AGENCY_WEBHOOK_SECONDS = number("AGENCY_WEBHOOK_SECONDS", 15, least=0.1)
AGENCY_API_RATE = int(number("AGENCY_API_RATE", 12_000))
AGENCY_SAMPLE_PAUSE = number("AGENCY_SAMPLE_PAUSE", 0.4)
AGENCY_SANDBOX_SLOTS = int(number("AGENCY_SANDBOX_SLOTS", 0))
AGENCY_WORKER_RUNS = int(number("AGENCY_WORKER_RUNS", 256, least=1))
AGENCY_WORKER_TIMEOUT = number("AGENCY_WORKER_TIMEOUT", 10, least=0.1)

SECRET_KEY = secret_key()
DEBUG = False
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if AGENCY_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(AGENCY_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [AGENCY_URL]
if AGENCY_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    # Believed from any sender: one who forges it only spares themselves the redirect.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(AGENCY_URL).netloc
    SECURE_REDIRECT_EXEMPT = [r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # These ask for HSTS on every subdomain, which would bind sites that are not Agency's.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]

INSTALLED_APPS = [
    "agency",
    "projects",
    "runs",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "drf_spectacular_sidecar",
    "procrastinate.contrib.django",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "projects.pages.security.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "projects.pages.language.in_the_readers_language",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
DATA_UPLOAD_MAX_NUMBER_FILES = 1000  # Above the limit on attachments, whose refusal is clearer.
ROOT_URLCONF = "agency.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

_database, AGENCY_DATABASE_FAULT = database()
DATABASES = {"default": _database}
DATABASES["default"].setdefault("OPTIONS", {}).update(
    pool={"min_size": 1, "max_size": 16, "timeout": 30},
    prepare_threshold=2,  # For `projects.sql.statements`.
    # A process that is paused inside a transaction must not keep a project locked.
    options="-c idle_in_transaction_session_timeout=15s",
)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
PROCRASTINATE_AUTODISCOVER_MODULE_NAME = ""

AUTH_USER_MODEL = "projects.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "UserAttributeSimilarity")
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "/"

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["projects.api.common.auth.BearerToken"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_PAGINATION_CLASS": "projects.api.common.paging.Pages",
    "DEFAULT_SCHEMA_CLASS": "projects.api.common.schema.Schema",
    "DEFAULT_METADATA_CLASS": None,
    "EXCEPTION_HANDLER": "projects.api.common.errors.handle_error",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Agency",
    "VERSION": "1",
    "DESCRIPTION": "Start with `create_project`, `start_run`, and `get_run` with `wait`.",
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "agency.api_examples.add_examples",
    ],
    "ENUM_GENERATE_CHOICE_DESCRIPTION": False,
    "ENUM_NAME_OVERRIDES": {
        "RunStatus": "runs.models.Run.Status",
        "PushStatus": "runs.models.Push.Status",
        "DeliveryStatus": "runs.models.WebhookDelivery.Status",
        "WebhookKind": "runs.operations.webhooks.KINDS",
        "TaskStatus": "runs.models.Task.Status",
        "EnvelopeStatus": "runs.models.Envelope.Status",
        "ProposalStatus": "projects.models.Proposal.Status",
        "ChangeStatus": ["added", "changed", "deleted"],
    },
}

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "Simplified Chinese")]
LOCALE_PATHS = [Path(__file__).parent / "locale"]
FORMAT_MODULE_PATH = "agency.locale"
TIME_ZONE = "UTC"
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"run": {"()": "runs.jobs.logs.NameTheRun"}},
    "formatters": {"line": {"format": "%(asctime)s %(levelname)s%(run)s %(message)s"}},
    "handlers": {
        "stderr": {"class": "logging.StreamHandler", "formatter": "line", "filters": ["run"]}
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"level": "ERROR", "handlers": []},
        "procrastinate": {"level": "CRITICAL"},  # The worker logs what matters, with the run's id.
    },
}
