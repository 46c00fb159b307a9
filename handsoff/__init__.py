"""A relay through which coding agents and people pass work."""

__version__ = "0.1.0"

# The command's launcher passes through this file, so it imports nothing until a name is asked for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from handsoff.baton import Baton, Parts, Reference
    from handsoff.client.leg import AsyncLeg, Leg
    from handsoff.client.relay import AsyncRelay, Relay
    from handsoff.client.results import Brief
    from handsoff.errors import (
        AlreadyHeld,
        Conflict,
        ContentRefused,
        FormatRefused,
        HandsoffError,
        NotCarrier,
        NotFound,
        QualityRefused,
        SavePending,
        SizeRefused,
        StateRefused,
        TextRefused,
        Unreachable,
        UsageError,
    )
    from handsoff.store.records import Event, Work

__all__ = [
    "AlreadyHeld",
    "AsyncLeg",
    "AsyncRelay",
    "Baton",
    "Brief",
    "Conflict",
    "ContentRefused",
    "Event",
    "FormatRefused",
    "HandsoffError",
    "Leg",
    "NotCarrier",
    "NotFound",
    "Parts",
    "QualityRefused",
    "Reference",
    "Relay",
    "SavePending",
    "SizeRefused",
    "StateRefused",
    "TextRefused",
    "Unreachable",
    "UsageError",
    "Work",
]

_MODULES = ("errors", "baton", "store.records", "client.results", "client.leg", "client.relay")

if not TYPE_CHECKING:

    def __getattr__(name):
        from importlib import import_module

        for module in _MODULES if name in __all__ else ():
            if found := getattr(import_module(f"handsoff.{module}"), name, None):
                return found
        raise AttributeError(f"module 'handsoff' has no attribute {name!r}")
