import gc

# Batches, files and migrations make thousands of objects at a time, which the collector would by default keep walking.
gc.set_threshold(20_000)
