"""The web dashboard: `pages` are the data it shows, and `static` is what runs in the browser."""
