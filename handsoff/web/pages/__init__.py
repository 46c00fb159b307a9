"""What each page shows, as plain data. Nothing here knows of HTTP."""
