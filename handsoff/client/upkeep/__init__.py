"""Looking after stored data: export and restore, backups, purge, and the checks of `doctor`."""
