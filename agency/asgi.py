import warnings
from importlib import import_module

import django
from asgiref.sync import sync_to_async
from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.handlers.asgi import ASGIHandler
from django.http import HttpRequest
from django.http.response import HttpResponseBase

# WhiteNoise hands over the few small static files synchronously, which Django warns of.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")


class Handler(ASGIHandler):
    """Every view is synchronous, so a request goes to its thread once, middleware and all."""

    def __init__(self) -> None:
        self.load_middleware(is_async=False)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        return await sync_to_async(self.get_response)(request)


django.setup(set_prefix=False)
# These need the models, which Django has loaded.
polled = import_module("runs.api.long_polls").long_polls(Handler())
http = import_module("projects.http.limits").limit_bodies(polled)
sockets = import_module("agency.urls.api").sockets + import_module("agency.urls.pages").sockets
application = ProtocolTypeRouter({"http": http, "websocket": URLRouter(sockets)})
