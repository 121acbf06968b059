"""Live views with no socket: the real follower, turned by hand, and clients that keep what they are sent."""

import json

from tracker.common.errors import Refusal
from tracker.live.follower import Follower
from tracker.live.subscription import Subscription
from tracker.live.viewer import Viewer
from tracker.live.window import Window


class Subscriber:
    def __init__(self, actor, max_rows=0, **wanted):
        self.viewer, self.frames, self.closed_by = Viewer(actor), [], None
        self.state = {}
        self.request = max_rows, wanted
        self.ask(max_rows, **wanted)

    def ask(self, max_rows=0, **wanted):
        self.viewer.requested.append(Subscription({"filter": wanted, "max_rows": max_rows}))

    def take(self, frame):
        if frame["type"] == "snapshot":
            self.state = {}
        self.state = self.state | {item["id"]: item for item in frame["items"]}
        for item_id in frame.get("removed", []):
            del self.state[item_id]

    def twin(self):
        """A new client that asks for the same."""
        max_rows, wanted = self.request
        return type(self)(self.viewer.actor, max_rows, **wanted)


class DeskPage(Subscriber):
    def ask(self, max_rows=0, **wanted):
        self.viewer.requested.append(Window({**wanted, "max_rows": str(max_rows)}))

    def take(self, frame):
        rows = self.state.get("rows", {}) | {int(pk): html for pk, html in frame.get("rows", {}).items()}
        self.state = self.state | {name: value for name, value in frame.items() if name not in ("type", "catalog")}
        self.state["rows"] = {pk: rows[pk] for pk in self.state["order"] if pk in rows}


class Live:
    def __init__(self, patience=60):
        """Patient by default, since no other thread can see what a test has not committed."""
        self.follower, self.clients = Follower(patience), {}

    def add(self, client):
        self.clients[client.viewer] = client
        self.settle()
        return client

    def turn(self):
        results = self.follower.turn(list(self.clients))
        for viewer, result in results.items():
            client = self.clients[viewer]
            if isinstance(result, Refusal):
                client.closed_by = result
                del self.clients[viewer]
                continue
            for frame in map(json.loads, result):
                client.frames.append(frame)
                client.take(frame)
        return results

    def settle(self):
        while self.turn():
            pass
