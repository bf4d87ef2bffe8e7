import warnings
from importlib import import_module

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application

# WhiteNoise hands over the few small static files synchronously, which Django warns of.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

django = get_asgi_application()
# These need the models, which Django has loaded.
polled = import_module("runs.api.waiting").long_polls(django)
http = import_module("projects.api.limits").limit_bodies(polled)
sockets = import_module("agency.api").sockets + import_module("agency.pages").sockets
application = ProtocolTypeRouter({"http": http, "websocket": URLRouter(sockets)})
