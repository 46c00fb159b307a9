"""One file a duty. Each registers itself through `handsoff_workers.registry`."""
