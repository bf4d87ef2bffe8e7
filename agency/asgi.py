from django.core.asgi import get_asgi_application

from projects.api.limits import limit_bodies

application = limit_bodies(get_asgi_application())
