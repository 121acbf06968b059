from limits.actions.expiry import review_limits


def upkeep() -> None:
    review_limits()
