"""Text for tests to save."""

import random
import string


def baton(true_now="Months 1 to 6 are exported.", evidence="The folder holds six files."):
    """In the printed form, and fit to offer."""
    return (
        f"## True now\n{true_now}\n\n"
        "## Next action\nExport month 7.\n\nDone when: The folder holds twelve files.\n"
        "## Traps\nA second run mails every customer again.\n\n"
        f"## Evidence\n{evidence}{chr(10) * bool(evidence)}\n"
        "## References\n- work: BILL-42 -- the migration\n"
    )


def secret(seed=7):
    """A value that the content checks refuse, made here so that no file holds one."""
    letters = random.Random(seed).choices(string.ascii_letters + string.digits, k=36)
    return "gh" + "p_" + "".join(letters)
