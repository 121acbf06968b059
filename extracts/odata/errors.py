"""The refusals that are particular to OData."""

from tracker.common.errors import Invalid, Refusal


class Malformed(Invalid):
    """It breaks OData's syntax."""

    code = "malformed"


class Unsupported(Invalid):
    """It is OData, but a part that this service leaves out."""

    code = "not_supported"


class TooComplex(Invalid):
    code = "too_complex"


class WrongType(Invalid):
    code = "wrong_type"


class ReadOnly(Refusal):
    status = 405
    code = "method_not_allowed"


class NotAcceptable(Refusal):
    status = 406
    code = "not_acceptable"


class Broken(Refusal):
    """A fault of ours. A client still expects an OData error, and not a page."""

    status = 500
    code = "server_error"
