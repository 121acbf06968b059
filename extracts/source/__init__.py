"""The three trading tables on their way in: from files or another database, through staging tables and checks."""
