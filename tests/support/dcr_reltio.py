"""A stand-in for a Reltio tenant, written from its public documentation. It proves nothing about the real one."""

import base64
import re
from copy import deepcopy
from itertools import count

from tests.support.dcr_peer import Peer

CLIENT, SECRET = "desk", "s3cret"
SOURCES = "configuration/sources/"


def error(status, message, code=0):
    return status, {"severity": "Error", "errorMessage": message, "errorCode": code}


class Tenant(Peer):
    """The value written last is the operational one. `mishaps` maps the end of a path to what to do there, once."""

    def __init__(self):
        super().__init__(self._answer)
        self.entities, self.requests, self.merged, self.tokens, self.mishaps = {}, {}, {}, [], {}
        self._ids = count(1)

    def add(self, source="CRM", type="HCP", **values):
        attributes = {name: [{"value": value}] for name, value in values.items()}
        crosswalks = [{"type": SOURCES + source, "value": self._id()}]
        body = {"type": f"configuration/entityTypes/{type}", "attributes": attributes, "crosswalks": crosswalks}
        return self._create(f"entities/{self._id()}", body)

    def set(self, uri, name, value, source="ERP"):
        crosswalk = {"type": SOURCES + source, "value": "other"}
        self._insert(self.entities[uri], f"{uri}/attributes/{name}", [{"value": value}], crosswalk)

    def _id(self):
        return f"R{next(self._ids)}"

    def _answer(self, call):
        if call.path == "/oauth/token":
            basic = f"Basic {base64.b64encode(f'{CLIENT}:{SECRET}'.encode()).decode()}"
            if (call.headers["Authorization"], call.raw) != (basic, b"grant_type=client_credentials"):
                return 400, {"error": "invalid_client"}
            self.tokens.append(self._id())
            return 200, {"access_token": self.tokens[-1], "token_type": "bearer", "expires_in": 3599}
        if call.headers["Authorization"].removeprefix("Bearer ") not in self.tokens:
            return 401, {"error": "invalid_token"}
        path = call.path.removeprefix("/reltio/api/tenant/")
        mishap = self.mishaps.pop(path.rpartition("/")[2], None)
        if isinstance(mishap, tuple):
            return mishap
        if callable(mishap):
            mishap()
        answer = (self._entities if path.startswith("entities") else self._requests)(call, *path.split("/")[1:])
        return None if mishap == "lose" else answer

    def _entities(self, call, key="", verb=""):
        body, request = call.body, self.requests.get(f"changeRequests/{call.query.get('changeRequestId')}")
        if not key:
            request["changes"][f"entities/{self._id()}"] = [{"type": "CREATE_ENTITY", "newValue": body[0]}]
            return 200, request
        if key == "_byUris":
            return 200, [self.entities.get(self.merged.get(uri, uri)) for uri in body["uris"]]
        if key == "_search":
            if body["offset"] + body["max"] > 10_000:
                return error(400, "The search goes too deep.")
            found = [each for each in self.entities.values() if self._matches(each, body["filter"])]
            return 200, found[body["offset"] :][: body["max"]]
        if key == "_byCrosswalk":
            asked = {"type": call.query["type"], "value": verb}
            found = [each for each in self.entities.values() if self._crosswalk(each, asked)]
            return 200, [{"index": 0, "object": each, "successful": True} for each in found]
        uri = self.merged.get(f"entities/{key}", f"entities/{key}")
        if not (entity := self.entities.get(uri)):
            return error(404, "Object not found", 119)
        if verb == "crosswalks":
            entity["crosswalks"] += [{**each, "attributes": []} for each in body]
        elif verb == "_update" and request:
            request["changes"].setdefault(uri, []).extend(self._item(entity, step) for step in body)
        elif verb == "_update":
            for step in body:
                self._update(entity, step)
        return 200, entity

    def _requests(self, call, key="", verb=""):
        if not key:
            uri = f"changeRequests/{self._id()}"
            self.requests[uri] = {"uri": uri, "state": "AWAITING_REVIEW", "createdBy": CLIENT, "changes": {}}
            return 200, self.requests[uri]
        if not (request := self.requests.get(f"changeRequests/{key}")):
            return error(404, "Change request not found")
        if verb == "_externalInfo":
            if call.method == "POST":
                request["externalInfo"] = call.body
            return 200, request.get("externalInfo", {})
        if not verb:
            return 200, request
        if request["state"] != "AWAITING_REVIEW":
            return error(400, "The change request is closed.")
        items = [(uri, item) for uri, listed in request["changes"].items() for item in listed if verb == "_apply"]
        moved = any(
            item["held"] != self._held(self.entities[uri], item["step"]) for uri, item in items if "step" in item
        )
        if moved and call.query.get("ignoreConflicts") != "true":
            return error(400, "The change request has conflicts.")
        for uri, item in items:
            if item["type"] == "CREATE_ENTITY":
                self._create(uri, item["newValue"])
            else:
                self._update(self.entities[uri], item["step"])
        request["state"] = "APPLIED" if verb == "_apply" else "REJECTED"
        return 200, {"status": "success"}

    @staticmethod
    def _matches(entity, condition):
        texts = {name: [str(each["value"]) for each in values] for name, values in entity["attributes"].items()}
        words = " ".join(text for values in texts.values() for text in values).casefold().split()
        starts = re.findall(r"containsWordStartingWith\(attributes,'(\w+)'\)", condition)
        return (
            f"equals(type,'{entity['type']}')" in condition
            and all(any(word.startswith(start.casefold()) for word in words) for start in starts)
            and all(value in texts.get(name, []) for name, value in re.findall(r"attributes\.(\w+),'(\w+)'", condition))
        )

    def _item(self, entity, step):
        path, held = step["uri"].partition("/attributes/")[2], self._held(entity, step)
        item = {"type": step["type"], "attributePath": path, "step": step, "held": deepcopy(held)}
        if step["type"] == "INSERT_ATTRIBUTE":
            return item | {"attributePath": f"{path}/new", "newValue": step["newValue"][0]}
        old = next(each for each in held if each["uri"] == step["uri"])
        return item | {"oldValue": {"value": old["value"]}, "newValue": step.get("newValue")}

    def _held(self, entity, step):
        return self._values(entity, step["uri"])

    @staticmethod
    def _values(entity, uri):
        """The list that holds a value, or that an attribute's URI names."""
        steps, attributes = uri.partition("/attributes/")[2].split("/"), entity["attributes"]
        while len(steps) > 2:
            name, key, *steps = steps
            attributes = next(each for each in attributes[name] if each["uri"].endswith(f"/{key}"))["value"]
        return attributes.setdefault(steps[0], [])

    @staticmethod
    def _crosswalk(entity, named):
        return next((each for each in entity["crosswalks"] if named.items() <= each.items()), None)

    def _create(self, uri, body):
        entity = self.entities[uri] = {"uri": uri, "type": body["type"], "attributes": {}, "crosswalks": []}
        for name, values in body["attributes"].items():
            self._insert(entity, f"{uri}/attributes/{name}", values, body["crosswalks"][0])
        return uri

    def _insert(self, entity, uri, values, named):
        if not self._crosswalk(entity, named):
            entity["crosswalks"].append({**named, "attributes": []})
        held = self._values(entity, uri)
        for each in held:
            each["ov"] = False
        for each in values:
            nested = each["value"] if isinstance(each["value"], dict) else {}
            held.append(stored := {"uri": f"{uri}/{self._id()}", "ov": True, "value": {} if nested else each["value"]})
            self._crosswalk(entity, named)["attributes"].append(stored["uri"])
            for name, inner in nested.items():
                self._insert(entity, f"{stored['uri']}/{name}", inner, named)

    def _update(self, entity, step):
        uri = step["uri"]
        if step["type"] == "INSERT_ATTRIBUTE":
            self._insert(entity, uri, step["newValue"], step["crosswalk"])
            return
        held = self._values(entity, uri)
        held[:] = [each for each in held if each["uri"] != uri]
        if step["type"] == "UPDATE_ATTRIBUTE":
            self._insert(entity, uri.rpartition("/")[0], [step["newValue"]], step["crosswalk"])
