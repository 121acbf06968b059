"""One file of the database, the files and the secret key, and a whole system from that file."""
