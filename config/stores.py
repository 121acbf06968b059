"""Turns S3_URL into Django's storages."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from tracker.common.errors import Invalid

_FORM = (
    "S3_URL should look like s3://KEY:SECRET@BUCKET/PREFIX?endpoint=https://HOST&region=REGION, "
    "with any / in the secret written %2F."
)


def at(url: str, variables: Mapping[str, str]) -> dict[str, dict[str, Any]]:
    if not url:
        return {"default": {"BACKEND": "tracker.common.storage.disk.Disk"}}
    try:
        parts = urlsplit(url)
        bucket, port = parts.hostname, parts.port
    except ValueError:
        # The library's message could quote the secret.
        raise Invalid(_FORM) from None
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    endpoint, region = query.pop("endpoint", None), query.pop("region", None)
    of_machine = query == {"credentials": "machine"}
    if parts.scheme != "s3" or not bucket or port or "@" in parts.path or (query and not of_machine):
        raise Invalid(_FORM)
    if endpoint is not None and not endpoint.startswith(("http://", "https://")):
        raise Invalid(_FORM)
    options = {"bucket_name": bucket, "endpoint_url": endpoint, "region_name": region}
    if parts.username and parts.password:
        options |= {"access_key": unquote(parts.username), "secret_key": unquote(parts.password)}
    # Left without keys, boto3 would go and ask the cloud's metadata service, which nobody has configured.
    elif not (of_machine or (variables.get("AWS_ACCESS_KEY_ID") and variables.get("AWS_SECRET_ACCESS_KEY"))):
        raise Invalid(
            "S3_URL has no keys. Put them in it, or in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, "
            "or add credentials=machine to use this machine's role."
        )
    prefix = unquote(parts.path).strip("/")
    return {
        alias: {
            "BACKEND": "tracker.common.storage.bucket.Bucket",
            "OPTIONS": options | {"location": f"{prefix}/{folder}".lstrip("/")},
        }
        for alias, folder in {"default": "files", "archive": "archive"}.items()
    }
