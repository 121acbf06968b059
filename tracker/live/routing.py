from typing import Any

from channels.auth import AuthMiddlewareStack
from channels.routing import URLRouter
from channels.security.websocket import WebsocketDenier
from django.urls import path, re_path

from tracker.live.consumers import DeskSocket, ItemsSocket

routes: list[Any] = [
    path("ws/v1/items/", ItemsSocket.as_asgi()),
    path("ws/desk/", DeskSocket.as_asgi()),
    re_path("", WebsocketDenier.as_asgi()),
]
sockets = AuthMiddlewareStack(URLRouter(routes))
