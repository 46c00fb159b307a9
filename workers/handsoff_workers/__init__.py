"""The worker: it drops lapsed work on time and runs the background jobs."""
