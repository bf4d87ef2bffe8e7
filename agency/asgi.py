import warnings
from importlib import import_module

from channels.routing import ProtocolTypeRouter, URLRouter
from django.core.asgi import get_asgi_application

# WhiteNoise hands over the few small static files synchronously, which Django warns of.
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")

http = get_asgi_application()
sockets = import_module("agency.pages").sockets  # It needs the models, which the line above loads.
application = ProtocolTypeRouter({"http": http, "websocket": URLRouter(sockets)})
