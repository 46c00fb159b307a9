"""A whole workspace as a file: its lines, reading it out, and loading it back."""
