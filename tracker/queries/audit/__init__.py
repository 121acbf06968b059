"""What an administrator shows an auditor: how the configuration has changed, and who may do what."""
