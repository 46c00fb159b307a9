"""The user's own settings: the environment first, then their config file."""

import os
import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from handsoff.errors import UsageError
from handsoff.local import paths

Model = TypeVar("Model", bound=BaseModel)

_LARGEST_FILE = 1 << 20

_VARIABLES = {
    "url": "HANDSOFF_URL",
    "queue_url": "HANDSOFF_QUEUE_URL",
    "timeout": "HANDSOFF_TIMEOUT",
}


class Settings(BaseModel):
    # The worker's tables (webhooks, backups) share the file.
    model_config = ConfigDict(frozen=True, extra="ignore")

    url: str | None = Field(None, repr=False)
    """The server. With none, the embedded relay."""
    queue_url: str | None = Field(None, repr=False)
    """Where the worker keeps its job queue, if not on that server. A Cluster cannot hold it."""
    handle: str | None = None
    """The person's handle."""
    timeout: float = Field(1.2, gt=0, le=600)
    """Seconds that a server may take to answer."""


def read_toml(
    file: Path | None, model: type[Model], overrides: dict[str, str] | None = None
) -> Model:
    """A missing file is an empty one. Errors name the key or the line, and never a value."""
    try:
        table = {}
        if file and file.exists():
            if not file.is_file() or file.stat().st_size > _LARGEST_FILE:
                raise OSError(0, "it is not a plain file of at most 1 MB")
            table = tomllib.loads(file.read_text("utf-8-sig"))
        return model.model_validate(table | (overrides or {}))
    except ValidationError as error:
        problem = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
    except tomllib.TOMLDecodeError as error:
        problem = str(error)
    except UnicodeDecodeError:
        problem = "it is not UTF-8"
    except OSError as error:
        problem = str(error.strerror)
    where = " or ".join(
        str(place) for place in (file, overrides and "a HANDSOFF_ variable") if place
    )
    raise UsageError("A setting cannot be read.", f"{where}: {problem}", "correct it")


def load(*, with_file: bool = True) -> Settings:
    given = {field: os.environ[name] for field, name in _VARIABLES.items() if os.environ.get(name)}
    return read_toml(paths.config_file() if with_file else None, Settings, given)
