"""The operator's alert settings, read again whenever their file has changed."""

import logging
from functools import lru_cache
from typing import NamedTuple

from handsoff.client import alerts, settings
from handsoff.client.who import identity
from handsoff.errors import HandsoffError
from handsoff.local import paths

log = logging.getLogger(__name__)


class Config(NamedTuple):
    alerts: alerts.Alerts
    person: str
    """The handle of the person at this machine, who may never have acted in a workspace."""
    saved_at: float


_last_good: Config | None = None


def _person(chosen: settings.Settings) -> str:
    return identity.resolve(chosen, "worker", "worker").person


@lru_cache(maxsize=1)
def _read(saved_at: float, version: object) -> Config:
    global _last_good
    try:
        chosen = alerts.load()
    except HandsoffError as error:
        log.error("Alerts keep their last good settings until this is corrected: %s", error.detail)
        chosen = _last_good.alerts if _last_good else alerts.fallback()
    try:
        person = _person(settings.load())
    except HandsoffError:
        person = _last_good.person if _last_good else _person(settings.load(with_file=False))
    _last_good = Config(chosen, person, saved_at)
    return _last_good


def current() -> Config:
    try:
        file = paths.config_file().stat()
    except OSError:
        return _read(0, None)
    return _read(file.st_mtime, (file.st_ino, file.st_size, file.st_ctime_ns))
