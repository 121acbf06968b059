"""The ways in which a request is refused. Every surface turns these into its own kind of answer."""


class Refusal(Exception):
    """`detail` names the cause for a person; `code` is stable, for programs."""

    status = 400
    code = "invalid"

    def __init__(self, detail: str, *, code: str | None = None) -> None:
        super().__init__(detail)
        self.detail = detail
        if code:
            self.code = code


class Invalid(Refusal):
    pass


class Unauthenticated(Refusal):
    status = 401
    code = "not_authenticated"


class Forbidden(Refusal):
    status = 403
    code = "forbidden"


class NotFound(Refusal):
    """Absent or invisible: the caller cannot tell which."""

    status = 404
    code = "not_found"


class Conflict(Refusal):
    status = 409
    code = "conflict"


class TooLarge(Refusal):
    status = 413
    code = "too_large"


class Unavailable(Refusal):
    """Nothing was acknowledged, and the same request may succeed shortly."""

    status = 503
    code = "unavailable"
