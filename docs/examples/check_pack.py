"""Recomputes an evidence pack without Action Tracker: python check_pack.py PACK.zip PUBLIC_KEY

It needs only the cryptography package. Get the key from the installation's administrator, and not from the pack.
"""

import json
import sys
from collections.abc import Iterator
from hashlib import sha256
from typing import Any
from zipfile import ZipFile

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey


def lines(pack: ZipFile, name: str) -> Iterator[Any]:
    return map(json.loads, pack.open(name))


def require(holds: bool, fault: str) -> None:
    if not holds:
        sys.exit(fault)


def digests_held(pack: ZipFile, item: int) -> dict[int, str | None]:
    """By entry, the digest of its alert, comment or file. A file that the pack leaves out has none."""
    held: dict[int, str | None] = {}
    for alert in lines(pack, f"{item}/alerts.jsonl"):
        held[alert["seq"]] = sha256(alert["body"].encode()).hexdigest()
    for row in (*lines(pack, f"{item}/comments.jsonl"), *lines(pack, f"{item}/files.jsonl")):
        require(len(row["salt"]) == 32, f"Item {item}: the salt of entry {row['seq']} has been changed.")
        content = row["text"].encode() if "text" in row else row["path"] and pack.read(f"{item}/{row['path']}")
        held[row["seq"]] = None if content is None else sha256(row["salt"].encode() + content).hexdigest()
    return held


def sealed_head(pack: ZipFile, item: int, key: str) -> tuple[int, str, str]:
    require(f"{item}/seal.json" in pack.NameToInfo, f"Item {item}: no seal covers it.")
    (seal,) = lines(pack, f"{item}/seal.json")
    try:
        signer = Ed25519PublicKey.from_public_bytes(bytes.fromhex(key))
        signer.verify(bytes.fromhex(seal["signature"]), seal["statement"].encode())
    except InvalidSignature:
        sys.exit(f"Item {item}: that key did not sign its seal.")
    node = sha256(b"\0" + seal["head"].encode()).digest()
    for side, sibling in seal["path"]:
        other = bytes.fromhex(sibling)
        node = sha256(b"\1" + (other + node if side == "left" else node + other)).digest()
    number, seq, digest, _, _ = seal["head"].split()
    said = json.loads(seal["statement"])
    require((node.hex(), number) == (said["root"], str(item)), f"Item {item}: not in its seal.")
    return int(seq), digest, f"seal {said['number']} of {said['made_at'][:19]}Z"


def check(pack: ZipFile, item: int, key: str) -> str:
    held, (sealed, head, seal) = digests_held(pack, item), sealed_head(pack, item, key)
    digest, seq, first, lacking = "", 0, 1, []
    for seq, entry in enumerate(lines(pack, f"{item}/history.jsonl"), 1):
        if entry["body"] is None:
            first = seq + 1 if seq <= sealed else first
        else:
            follows = sha256(bytes.fromhex(digest) + entry["body"].encode()).hexdigest()
            require(follows == entry["digest"], f"Item {item}: entry {seq} has been changed.")
            data = json.loads(entry["body"])["data"]
            recorded = data.get("alert_digest") or data.get("comment_digest") or data.get("file_digest")
            found = held.pop(seq, None)
            require(found in (None, recorded), f"Item {item}: what belongs to entry {seq} has been changed.")
            lacking += [seq] if recorded and not found else []
        digest = entry["digest"]
        require(seq != sealed or digest == head, f"Item {item}: its history is not the one that was sealed.")
    require(seq >= sealed and not held, f"Item {item}: entries have been removed.")
    proved = f"entries {first} to {sealed} of {seq} are" if first <= sealed else "no entry can be shown to be"
    hidden = " A withheld entry stands between the earlier ones and the seal." if first > 1 else ""
    absent = f" The comment, file or alert of these entries is not in the pack: {lacking}." if lacking else ""
    return f"Item {item}: {proved} unchanged since {seal}.{hidden}{absent}"


def main(path: str, key: str) -> None:
    with ZipFile(path) as pack:
        for item in json.loads(pack.read("pack.json"))["items"]:
            print(check(pack, item, key))


if __name__ == "__main__":
    main(*sys.argv[1:])
