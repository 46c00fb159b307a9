"""Finds what comes next in a note that has no heading for it."""

import re
from collections.abc import Callable

from handsoff.baton.importer import families
from handsoff.baton.importer.families import DONE, GUESSED, HISTORY, words_of
from handsoff.baton.importer.outline import Block, Line, passages
from handsoff.baton.markdown import BULLET

_OPEN_BOX = re.compile(rf"[ \t]*+{BULLET}(?:\[ \]|⬜|☐)")
_SAYS_NEXT = re.compile(
    r"(?i)(?:^\W*|[.!] )(?:next\b(?!\.js)|todo\b|still (?:need|to)|(?:we |you |i )?needs? to\b"
    r"|pick (?:it |this )?up (?:with|at|from)\b)"
    r"|\bnext (?:step|task|action|thing)|\bis next\b|下一步|次は|다음 단계|следующий шаг"
)
_MAY_BE_WORK = re.compile(
    r"\b(?:in progress|in flight|wip|tasks?|steps|instructions|plan|open|gaps|needs?|needed"
    r"|в работе|нужно|tareas|tarefas)\b|任务|进行中|タスク|課題|作業中|진행 중|과제"
)


def find_next_steps(blocks: list[Block]) -> list[Block]:
    """Try unticked boxes, then sentences about what is next, then headings about open work."""
    for finder in (_OPEN_BOX.match, _SAYS_NEXT.search):
        if not _has_steps(blocks):
            blocks = [piece for block in blocks for piece in _split_off(block, finder)]
    if not _has_steps(blocks):
        for block in [block for block in blocks if _is_open_work(block)]:
            block.family = GUESSED
    return blocks


def _has_steps(blocks: list[Block]) -> bool:
    parents = {block.parent for block in blocks}
    return any(
        block.family.section == "Next action"
        and (not block.is_empty or (block.inherited and block not in parents))
        for block in blocks
    )


def _is_open_work(block: Block) -> bool:
    named = block.parent if block.inherited and block.parent else block
    if named.level < 2 or block.family in (DONE, HISTORY) or families.is_finished(named.heading):
        return False
    return families.names_state(named.heading) or bool(_MAY_BE_WORK.search(words_of(named.heading)))


def _split_off(block: Block, finder: Callable[[str], object]) -> list[Block]:
    if block.family.section not in ("True now", "Traps"):
        return [block]
    kept: list[Line] = []
    moved: list[Line] = []
    for passage in passages(block.lines):
        wanted = any(not line.is_code and finder(line.text) for line in passage)
        (moved if wanted else kept).extend(passage)
    if not moved:
        return [block]
    if finder == _OPEN_BOX.match:
        block.lines = kept  # a sentence about what is next often states facts too, so it stays
    to_do = Block("things to do", moved[0].number, 7, block, moved, GUESSED, shows_heading=False)
    return [block, to_do]
