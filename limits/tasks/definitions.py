def upkeep() -> None:
    """Its share of the slow sweep."""
