import json
from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from threading import Barrier

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from django.db import connection

from tests.support.cast import SYSTEM
from tests.support.evidence import findings
from tests.support.surfaces import signed_in
from tracker.actions import sealing
from tracker.actions.comments import add_comment
from tracker.common import signing
from tracker.common.merkle import Tree
from tracker.models.seals import Seal
from tracker.queries.evidence.verify import Verification


def root_by_the_rfc(leaves):
    if len(leaves) == 1:
        return sha256(b"\0" + leaves[0].encode()).digest()
    split = 1 << (len(leaves) - 1).bit_length() - 1
    return sha256(b"\1" + root_by_the_rfc(leaves[:split]) + root_by_the_rfc(leaves[split:])).digest()


def test_every_leaf_has_a_path_to_the_root_that_the_rfc_defines():
    for size in range(1, 20):
        tree = Tree(leaves := [str(n) for n in range(size)])
        assert tree.root == root_by_the_rfc(leaves).hex()
        for index, leaf in enumerate(leaves):
            node = root_by_the_rfc([leaf]).hex()
            for side, sibling in tree.path(index):
                node = sha256(bytes.fromhex("01" + (sibling + node if side == "left" else node + sibling))).hexdigest()
            assert node == tree.root


def test_seals_hold_only_what_changed_and_are_as_the_manual_says(cast):
    one, two = cast.alert(sym="A"), cast.alert(sym="B")
    assert [sealing.seal(SYSTEM), sealing.seal(SYSTEM)] == [1, 0]
    add_comment(cast.analyst, two, "Seen.")
    sealing.seal(SYSTEM)

    client, previous = signed_in(cast, "admin"), None
    seals = [json.loads(line) for line in client.get("/api/v1/seals/download/").getvalue().splitlines()]
    for number, seal in enumerate(seals, 1):
        said, text = json.loads(seal["statement"]), seal["statement"].encode()
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(said["key"])).verify(bytes.fromhex(seal["signature"]), text)
        assert (said["number"], said["previous"], said["key"]) == (number, previous, signing.public_key())
        assert said["root"] == root_by_the_rfc(seal["heads"]).hex()
        previous = sha256(text).hexdigest()
    assert [head.split()[:2] for head in seals[0]["heads"]] == [[str(one), "1"], [str(two), "1"]]
    assert seals[1]["heads"] == [f"{two} 2 {cast.item(two).head.hex()} {cast.tracker.pk} {cast.tracker.pk}"]
    assert json.loads(client.get("/api/v1/seals/download/?after=1").getvalue()) == seals[1]
    assert client.get("/api/v1/seals/?page_size=1").json()["results"][0]["digest"] == previous


def test_a_backlog_is_sealed_in_parts(cast, monkeypatch):
    monkeypatch.setattr(sealing, "ENTRIES", 2)
    items = [cast.alert(sym=sym) for sym in "ABCDE"]
    assert sealing.seal(SYSTEM, seconds=0) == 1
    assert findings() == []
    assert sealing.seal(SYSTEM) == 2
    assert [each.items for each in Seal.objects.order_by("number")] == [items[:2], items[2:4], items[4:]]


def test_rival_workers_seal_once_and_work_done_during_a_verification_is_no_finding(committed_cast):
    cast, start = committed_cast, Barrier(4)
    item = cast.alert()

    def elsewhere(job):
        try:
            return job()
        finally:
            connection.close()

    def sweep():
        start.wait()
        return sealing.seal(SYSTEM)

    def work():
        add_comment(cast.analyst, item, "Meanwhile.")
        cast.alert(sym="BP.L")
        sealing.seal(SYSTEM)

    with ThreadPoolExecutor(4) as threads:
        assert sorted(threads.map(elsewhere, [sweep] * 4)) == [0, 0, 0, 1]
        verification = Verification(progress=lambda *_: threads.submit(elsewhere, work).result())
        assert list(verification.run()) == []
    assert (verification.counts["items"], verification.counts["seals"], Seal.objects.count()) == (1, 1, 3)
    assert findings() == []
