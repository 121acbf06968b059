from tracker.actions.accounts import leaving, mailing
from tracker.common.background import sweep


@sweep(seconds=300)
def mind_accounts() -> None:
    mailing.warn_of_expiry()
    leaving.prune_sessions()
