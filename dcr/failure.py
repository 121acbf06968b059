"""How a hub or the vendor fails."""

from datetime import timedelta

from tracker.common.errors import Unavailable


class Failure(Unavailable):
    """A call that did not succeed, though it may have arrived.

    `retry` is false where the same call would be turned down again, so that a person must look at it.
    `after` is how long the other side asked to be left alone, if it did.
    """

    code = "remote_failure"

    def __init__(self, detail: str, *, retry: bool = True, after: timedelta | None = None) -> None:
        super().__init__(detail)
        self.retry, self.after = retry, after
