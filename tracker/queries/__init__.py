"""Every read. Page, REST and socket share these definitions, and each starts from an `Access`."""
