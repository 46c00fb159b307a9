"""A relay through which coding agents and people pass work."""

__version__ = "0.1.0"
