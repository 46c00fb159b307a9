"""Every way handsoff says no: a class for each kind, with its exit code."""


class HandsoffError(Exception):
    """`message` is for the person; `code`, `detail` and `fix` are for the agent."""

    exit_code = 1
    code = "failed"

    def __init__(
        self, message: str, detail: str, fix: str, *, code: str = "", rule: str | None = None
    ) -> None:
        super().__init__(message, detail, fix)
        self.message = message
        self.detail = detail
        self.fix = fix
        self.code = code or self.code
        self.rule = rule
        """The content check that refused the text, if one did."""
        self.draft: str | None = None
        """The private file that keeps the text, if one had to."""

    def __str__(self) -> str:
        kept = f"; your text is kept in {self.draft}" if self.draft else ""
        return f"{self.message}\n{self.code}: {self.detail}{kept}; fix: {self.fix}"


class UsageError(HandsoffError):
    """A name, duration, file or setting that cannot be used."""

    exit_code = 2
    code = "bad_usage"


class StateRefused(HandsoffError):
    """The work's state does not allow the act."""

    exit_code = 3
    code = "state_refused"
    late_save: int | None = None
    """The number of the late save that keeps a refused baton."""


class NotFound(StateRefused):
    """No such work or revision, or nothing to catch."""

    code = "not_found"


class NotCarrier(StateRefused):
    """The caller does not carry the work, or no longer does."""

    code = "not_carrier"


class AlreadyHeld(StateRefused):
    """Someone else has the work."""

    code = "already_held"


class Conflict(StateRefused):
    """The work is not as the caller thought it was."""

    code = "conflict"


class TextRefused(HandsoffError):
    """Text that handsoff will not store as it is."""

    exit_code = 4
    code = "text_refused"


class ContentRefused(TextRefused):
    """A secret, a transcript or a control code. The error never holds the value."""

    code = "content_refused"


class QualityRefused(TextRefused):
    """The baton is too rough to offer, or the work has no evidence that it is done."""

    code = "quality_refused"


class SizeRefused(TextRefused):
    """A part is over its cap."""

    code = "size_refused"


class FormatRefused(TextRefused):
    """Empty input, bytes that are not UTF-8, or headings out of order."""

    code = "format_refused"


class Unreachable(HandsoffError):
    """The relay cannot be reached or cannot be used. Nothing was kept for it."""

    exit_code = 5
    code = "unreachable"

    @property
    def is_temporary(self) -> bool:
        """Whether waiting may cure it, as against a wrong login or an unfit server."""
        return self.code in ("unreachable", "server_read_only", "server_full", "server_disk")


class SavePending(Unreachable):
    """The relay is out of reach; the save is kept on this machine and will be sent."""

    exit_code = 6
    code = "pending"


class WaitTimeout(HandsoffError):
    """Nothing came in time."""

    exit_code = 7
    code = "timeout"


class NoSuccessor(HandsoffError):
    """The successor did not catch the work in time."""

    exit_code = 8
    code = "no_successor"
