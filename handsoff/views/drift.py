"""Where a baton was saved, and what has changed since."""

from handsoff.client.repository.drift import Drift
from handsoff.store.place import Place
from handsoff.views.phrases import count


def _at(place: Place) -> str:
    return f"{place.branch or 'a detached HEAD'} at {(place.head or 'no commit')[:9]}"


def _dirty(place: Place) -> str:
    if place.dirty_count is None:
        return "dirty files not known"
    if not place.dirty_count:
        return "no dirty files"
    more = ", …" if place.dirty_count > len(place.dirty) else ""
    return f"{count(place.dirty_count, 'dirty file')} ({', '.join(place.dirty)}{more})"


def _saved(drift: Drift, saved: Place) -> list[str]:
    facts = [_dirty(saved)]
    facts += [count(saved.stashes, "stash", "stashes")] * bool(saved.stashes)
    facts += [count(saved.unpushed, "unpushed commit")] * bool(saved.unpushed)
    where = f"{saved.path} on {saved.host}" if drift.other_machine else saved.path
    lines = [f"Saved in {where}, on {_at(saved)}: {', '.join(facts)}."]
    if drift.gone:
        lost = ", and its uncommitted work with it" if saved.dirty_count else ""
        lines.append(f"Warning: that folder is gone{lost}.")
    elif drift.elsewhere and (drift.now or saved).dirty_count:
        lines.append(f"Warning: the uncommitted work is in {where}, not here.")
    return lines


def _moved(drift: Drift, saved: Place, current: Place) -> list[str]:
    where = "" if not drift.elsewhere else " there" if drift.now else " here"
    if drift.now and current.same_as(saved):
        return [f"HEAD has not moved{where}, and no file is known to have changed since."]
    if drift.commit_count is None:
        head = f"HEAD{where} is {_at(current)}; this repository does not have the saved commit"
    elif current.head == saved.head:
        head = f"HEAD has not moved{where} ({_at(current)})"
    else:
        since = count(drift.commit_count, "commit")
        head = f"HEAD has moved{where} to {_at(current)}, {since} since the save"
    return [f"{head}; now {_dirty(current)}.", *(f"  {commit}" for commit in drift.commits)]


def lines(drift: Drift) -> list[str]:
    found = []
    if saved := drift.saved:
        found += _saved(drift, saved)
        if current := drift.now or drift.here:
            found += _moved(drift, saved, current)
        if drift.now and drift.here:
            found.append(f"You are on {_at(drift.here)}.")
    if drift.missing:
        found.append(f"Warning: required, and missing here: {', '.join(drift.missing)}")
    return found
