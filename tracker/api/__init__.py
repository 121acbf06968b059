"""REST, under /api/v1/. Views only translate: every decision is an action's or a query's."""
