"""Who is alerted, and how: the `[webhooks.NAME]` and `[desktop]` tables of the user's config."""

import base64
import os
import re
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    Secret,
    SecretStr,
    model_validator,
)

from handsoff.client.arguments import names
from handsoff.client.settings import read_toml
from handsoff.errors import HandsoffError
from handsoff.local import paths

Kind = Literal["offered", "dropped", "flagged", "overdue"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_SHORTEST_KEY = 16


def _name(text: str) -> str:
    try:
        return names.handle(text)
    except HandsoffError:
        raise ValueError("a name has up to 64 letters, digits and . _ -") from None


def _listed(value: object) -> object:
    return value.replace(",", " ").split() if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(_name)]
Names = Annotated[tuple[Name, ...], BeforeValidator(_listed)]
Kinds = Annotated[tuple[Kind, ...], BeforeValidator(_listed)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)


class Webhook(_Table):
    url: Secret[HttpUrl]
    """As secret as the key: for Slack, the URL is the whole credential."""
    secret: SecretStr | None = None
    format: Literal["json", "slack"] = "json"
    on: Kinds = KINDS
    handles: Names = ()
    """Whose offers it hears of. With none, every person's."""
    workspaces: Names = ()
    """With none, all of them."""
    baton: bool = False

    def serves(self, workspace: str) -> bool:
        return not self.workspaces or workspace in self.workspaces

    @property
    def key(self) -> bytes | None:
        """What deliveries are signed with. `whsec_` marks base64, as in Standard Webhooks."""
        if self.secret is None:
            return None
        text = self.secret.get_secret_value()
        if not text.startswith("whsec_"):
            return text.encode()
        try:
            return base64.b64decode(text.removeprefix("whsec_").rstrip("=") + "==")
        except ValueError:
            raise ValueError("a `secret` that starts with whsec_ must go on in base64") from None

    @model_validator(mode="after")
    def _can_sign(self) -> Self:
        signs = self.secret is not None or self.format == "json"
        if signs and len(self.key or b"") < _SHORTEST_KEY:
            raise ValueError(
                f"it needs a `secret` of {_SHORTEST_KEY} bytes or more to sign with, "
                "such as `openssl rand -hex 32` prints"
            )
        return self


class Desktop(_Table):
    notify: bool = True
    on: Kinds = KINDS


class Alerts(_Table):
    # The client's own settings share the file.
    model_config = ConfigDict(extra="ignore")

    webhooks: dict[Name, Webhook] = Field(default_factory=dict)
    desktop: Desktop = Desktop()

    @model_validator(mode="before")
    @classmethod
    def _nothing_misplaced(cls, table: dict[str, Any]) -> dict[str, Any]:
        """An alert that is silently not set up is found out only when it fails to come."""
        hooks = table.get("webhooks", {})
        if (
            any(re.match(r"(?i)web.?hook", key) and key != "webhooks" for key in table)
            or not isinstance(hooks, dict)
            or isinstance(hooks.get("url"), str)
        ):
            raise ValueError("each webhook is a table with a name, as in [webhooks.team-chat]")
        if not isinstance(table.get("desktop", {}), dict | Desktop):
            raise ValueError("write `notify = false` or `notify = true` under [desktop]")
        # Checked here too, since pydantic's error would quote a name that may be a pasted URL.
        if len({_name(name) for name in hooks}) < len(hooks):
            raise ValueError("two webhooks have the same name")
        return table


def _with_environment(alerts: Alerts) -> Alerts:
    if os.environ.get("HANDSOFF_DESKTOP", "").lower() in ("0", "false", "no", "off"):
        return alerts.model_copy(update={"desktop": Desktop(notify=False)})
    return alerts


def load() -> Alerts:
    """Raises UsageError, which names the key and never a value."""
    return _with_environment(read_toml(paths.config_file(), Alerts))


def fallback() -> Alerts:
    """What holds while the file has never been readable."""
    return _with_environment(Alerts())
