"""A real OpenID Connect provider on loopback: Django OAuth Toolkit, with Django's own users, groups and login."""

import secrets
import threading
from contextlib import contextmanager
from functools import cache
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server

import django
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from joserfc.jwk import RSAKey

PASSWORD = "the provider's password"
_LOGIN_FORM = (
    "<link rel=icon href=data:,>"
    "<form method=post>{% csrf_token %}{{ form }}<input type=hidden name=next value='{{ next }}'><button>Go</button>"
)

urlpatterns = []


class Provider:
    def __init__(self, url):
        self.issuer = f"{url}/o"

    def add_client(self, redirect_uri):
        """Registers a client, and returns Seepage's settings for it."""
        from oauth2_provider.models import Application

        client = Application.objects.create(
            client_type="confidential",
            authorization_grant_type="authorization-code",
            redirect_uris=redirect_uri,
            client_secret=(secret := secrets.token_hex()),
            algorithm="RS256",
            skip_authorization=True,
        )
        return {"oidc_issuer": self.issuer, "oidc_client_id": client.client_id, "oidc_client_secret": secret}

    def add_person(self, email, *groups, verified=True):
        """Returns the person's name at the provider."""
        from django.contrib.auth.models import Group, User

        user = User.objects.create_user(secrets.token_hex(4), email, PASSWORD, is_staff=verified)
        user.groups.set(Group.objects.get_or_create(name=name)[0] for name in groups)
        return user.username


class _Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


class _QuietHandler(WSGIRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def identity_provider(folder):
    _set_up(folder)
    with make_server("127.0.0.1", 0, get_wsgi_application(), _Server, _QuietHandler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield Provider(f"http://127.0.0.1:{server.server_port}")
        finally:
            server.shutdown()


@cache  # Django is configured once in a process
def _set_up(folder):
    templates = [("django.template.loaders.locmem.Loader", {"registration/login.html": _LOGIN_FORM})]
    settings.configure(
        SECRET_KEY=secrets.token_hex(),
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        LOGGING_CONFIG=None,
        TIME_ZONE=None,  # or Django would set the whole process's
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "provider.sqlite"}},
        INSTALLED_APPS=[
            *(f"django.contrib.{name}" for name in ("auth", "contenttypes", "sessions")),
            "oauth2_provider",
        ],
        MIGRATION_MODULES=dict.fromkeys(("auth", "contenttypes", "sessions", "oauth2_provider")),
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
        ],
        PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],  # for speed
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates", "OPTIONS": {"loaders": templates}}],
        OAUTH2_PROVIDER={
            "OIDC_ENABLED": True,
            "OIDC_RSA_PRIVATE_KEY": RSAKey.generate_key(2048).as_pem(private=True).decode(),
            "SCOPES": dict.fromkeys(("openid", "email", "profile"), ""),
            "OAUTH2_VALIDATOR_CLASS": f"{__name__}.Validator",
        },
    )
    django.setup()
    call_command("migrate", run_syncdb=True, verbosity=0)

    from django.contrib.auth.views import LoginView
    from django.urls import include, path
    from oauth2_provider.oauth2_validators import OAuth2Validator

    class Validator(OAuth2Validator):
        oidc_claim_scope = OAuth2Validator.oidc_claim_scope | {"groups": "profile"}

        def get_additional_claims(self, request):
            user = request.user
            groups = [group.name for group in user.groups.all()]
            return {
                "email": user.email,
                "email_verified": user.is_staff,
                "preferred_username": user.username,
                "groups": groups,
            }

    globals()["Validator"] = Validator
    urlpatterns.extend([path("o/", include("oauth2_provider.urls")), path("accounts/login/", LoginView.as_view())])
