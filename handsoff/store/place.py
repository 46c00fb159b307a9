"""Where a baton was saved: the state of the repository at that moment."""

from pydantic import BaseModel, ConfigDict


class Place(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore", defer_build=True)

    host: str
    path: str
    """The worktree's root."""
    branch: str | None = None
    head: str | None = None
    dirty: tuple[str, ...] = ()
    """The first few changed and untracked files."""
    dirty_count: int | None = None
    """None if git did not list them in time."""
    stashes: int = 0
    unpushed: int = 0
    digest: str = ""
    """Of the dirty files' names, sizes and times, so that a further edit to one shows."""

    def same_as(self, other: "Place") -> bool:
        """Whether nothing is known to have moved between the two."""
        known = self.dirty_count is not None and other.dirty_count is not None
        here, there = (
            (p.host, p.path, p.branch, p.head, known and p.digest) for p in (self, other)
        )
        return here == there
