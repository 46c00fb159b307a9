"""What a heading means, in English, Chinese, Japanese, Korean, Russian and four Western tongues."""

import re
from functools import lru_cache
from typing import NamedTuple

from handsoff.baton.patterns import lazy


class Family(NamedTuple):
    name: str
    section: str
    """Where its text goes; empty for text that is left over."""
    rank: int
    """When a section is full, the lowest rank stays."""


STATE = Family("state", "True now", 0)
GOAL = Family("goal", "True now", 1)
DONE = Family("work done", "True now", 2)
DECISIONS = Family("decisions", "True now", 3)
OTHER = Family("no clear home", "True now", 4)
NEXT = Family("next steps", "Next action", 0)
REMAINING = Family("remaining work", "Next action", 1)
RESUME = Family("how to resume", "Next action", 2)
QUESTIONS = Family("open questions", "Next action", 3)
PLANS = Family("plans", "Next action", 4)
GUESSED = Family("a guess, as no heading names the next step", "Next action", 5)
DONE_WHEN = Family("done when", "Done when", 0)
TRAPS = Family("traps", "Traps", 0)
ISSUES = Family("known issues", "Traps", 1)
LESSONS = Family("lessons", "Traps", 2)
EVIDENCE = Family("evidence", "Evidence", 0)
FILES = Family("files and links", "References", 0)
CHANGED_FILES = Family("changed files", "References", 1)
HISTORY = Family("an earlier session", "", 0)

# The first rule that matches decides, so phrases come before the words in them. Each rule has
# words that must start a word, then words of the scripts that are written without spaces.
_RULES = (
    (
        HISTORY,
        r"archived\b|^archive$|superseded|obsolete|(previous|prior|earlier|older|past|old) "
        r"(sessions?|hand ?offs?|entries)|session (history|log)|архив|прошлые сессии",
        "归档|历史记录|過去のセッション|アーカイブ|이전 세션",
    ),
    (
        DONE_WHEN,
        r"done when|definition of done|(success|acceptance|exit|completion|done) criteri|"
        r"^acceptance$|expected (deliverable|outcome)|критери|"
        r"crit[eéè]ri?[oe]s? d|abnahmekriterien",
        "验收标准|完成标准|驗收標準|完了条件|受け入れ条件|완료 조건|완료 기준",
    ),
    (
        TRAPS,
        r"^(what )?not to\b|^(do not|don t|never|avoid)\b|(things|what) to avoid|critical "
        r"(context|reminder|note|rule|info)|important (note|context|reminder|rule)|^important$|"
        r"(things|what) not to|^don ?ts$|^out of scope$|^non goals|чего не|не делать|"
        r"(qu[eé]|que) n[oã]o? (hacer|fazer)|ne pas faire|nicht tun",
        "不要做|やってはいけない|하지 말",
    ),
    # What is settled must not pass for a step, or it is done twice.
    (
        DONE,
        r"^(completed|finished|resolved|fixed|closed|answered|done) (\w+ )?(to ?dos?|tasks|"
        r"questions|issues|blockers|action items|follow ?ups|next steps)$|"
        r"^(выполненные|реш[её]нные|закрытые) \w+$",
        "^(?:已完成的|已解[决決]的?|完了した|(?:完了|解決)済みの?|완료된 |해결된 ).{0,4}$",
    ),
    (
        NEXT,
        r"next\b(?! js)|action items?|immediate (action|step|task|priorit)|first "
        r"(step|action|task|thing)s?\b|what to do|do (this|now|first)|your (task|job|mission)|"
        r"следующ|дальнейш|что дальше|что с?делать|pr[oó]xim[oa]s?\b|siguientes?\b|"
        r"prochaines?\b|nächste|prossim|from here|way forward|qu[eé] sigue|a seguir$|la suite|"
        r"que (eu )?(fazer|faria|hacer|faire)|wie (es )?weiter|wie geht es weiter",
        "下一步|下一阶段|下一个|下次|下步|接下来|接下來|后续|後續|次の|次に|次回|次ステップ|ネクスト|다음|"
        "これから|앞으로",
    ),
    (
        ISSUES,
        r"(known|open|current|outstanding|unresolved|remaining) (issue|bug|problem|gap|limit|risk)|"
        r"not working|broken|doesn t work|известные|problemas? conh?oc|problèmes connus|bekannte|"
        r"limitations?\b|tech(nical)? debt|(открытые|текущие) проблемы|offene probleme|"
        # What is unproven must not pass for evidence.
        r"^(un|not (yet )?)(verified|tested|validated)|^needs? (verif|test|validat)|^to verify|"
        r"^failing|не ?проверен|sin (verificar|probar)|não (verificad|testad)|non (vérifié|testé)",
        "未验证|未驗證|未测试|未測試|待验证|未検証|미검증|已知问题|已知問題|已知限制|既知の|알려진",
    ),
    (
        REMAINING,
        r"remaining|remains|(s|is|work|still) left|left to do|to ?dos?\b|pending|"
        r"outstanding|queued?\b|"
        r"unfinished|incomplete|not (yet )?(done|started|implemented|finished|complete)|"
        r"open (item|task|work|thread|loop)|follow ?ups?\b|priorities|still (open|needed|to)|"
        r"needs? (to be|doing)|loose ends|остал[оа]сь|оставш|не сделано|задачи|pendi?entes?|"
        r"pendências|falta|à faire|reste|offene (punkte|aufgaben)|da fare|zu tun|noch offen|"
        r"por (hacer|fazer)|(нужно|надо) с?делать",
        "待办|待辦|待开发|待完成|待处理|未完成|剩余|剩餘|遗留|残存|残り|残タスク|残作業|残課題|未完了|"
        "未着手|未実装|やること|引き継ぎタスク|てほしい|남은|할 일|미완료|"
        "해야 ?할|还差|還差|还没做|待做",
    ),
    (
        RESUME,
        r"resum(e|ing)\b|how to continue|^continu(e|ing|ation)\b|pick(ing)? (this |it )?up|"
        r"start here|come back|cold start|как продолжить|retomar|continuar|reprendre",
        "如何继续|恢复工作|接手|再開|재개|이어서",
    ),
    (
        QUESTIONS,
        r"questions?\b|(open|needed) decision|decisions? (needed|required|to make)|"
        r"waiting (on|for)|вопрос|pregunta|pergunta|fragen",
        "待确认|待定|疑问|質問|未決|要確認|질문",
    ),
    (
        LESSONS,
        r"learn(ing|ed|t)|lessons?\b|what (failed|didn t|did not)|failed (approach|attempt)|"
        r"attempt(ed|s)\b|tried|dead ends?|discoveries|post ?mortem|уроки|не сработало|"
        r"не повтор|"
        r"lecciones|lições|aprendiza",
        "经验|教训|教訓|学び|失敗|교훈|실패|배운",
    ),
    (
        TRAPS,
        r"traps?\b|gotcha|pitfall|caveat|warning|caution|risks?\b|anti ?pattern|watch out|beware|"
        r"troubleshoot|standing (\w+ )?(rules|instructions)|"
        r"footgun|landmine|sharp edge|quirk|blockers?\b|blocked|blocking|constraints?\b|guardrail|"
        r"(hard|ground) rules|invariants|reminders|грабли|подводные|риск|блокер|важно|"
        r"ограничен|riesgo|riscos?\b|cuidado|armadilha|advertencia|bloque[oi]|pièges?|risques?|"
        r"risiken|fallstrick|achtung|stolper|heads up|keep in mind|(things|good) to know|careful\b|"
        r"(be)?achten|vorsicht|points? d attention|vigilance|ojo\b|atenci[oó]n|atenção|осторожно",
        "踩过|踩過|踩雷|気を[つ付]け|유의|"
        "故障排查|注意|风险|風險|坑|阻塞|警告|约束|禁止|留意|落とし穴|ハマ|リスク|ブロッカー|制約|주의|함정|위험|블로커",
    ),
    (
        PLANS,
        r"(verification|test|testing|implementation|action|rollout|migration) plan|^(the )?plan$|"
        r"future|roadmap|backlog|planned|proposed|upcoming|deferred|later$|recommendations?\b|"
        r"timeline to|план\b|планы|plano\b",
        "计划|計畫|规划|今後|予定|計画|향후|계획",
    ),
    (
        CHANGED_FILES,
        r"files? (modified|changed|created|touched|added|edited)|(modified|changed|created|new|"
        r"touched) files|измен[её]нные файлы|ar[cq][hu]ivos (modificados|alterados)",
        "修改的?文件|変更ファイル|변경된? 파일",
    ),
    (
        EVIDENCE,
        r"evidence|verif(y|ied|ication)|validat(ion|ed)|^tests?$|^testing\b|tested|proof|"
        r"tests? (result|status|count|baseline|run|coverage|suite|execution|command)|how to test|"
        r"^(checks|results|metrics|stats|benchmarks?|measurements)\b|провер|тесты|v[eé]rifica|"
        r"valida[cç]|pruebas|testes\b|commands run|c[oó]mo (probar|testar)",
        "验收结果|驗收結果|確認済|확인 방법|验证|驗證|测试|測試|検証|テスト|動作確認|검증|테스트",
    ),
    (
        FILES,
        r"files\b|file (map|list|location|index)|references?\b|artifacts?\b|links\b|resources|"
        r"(key|important) (path|location|doc)|^(docs|documents|sources|pointers)$|see also|"
        r"read first|reading|файлы|ссылки|archivos|arquivos|refer[eê]ncias|"
        r"références|fichiers|dateien",
        "文件|文档|檔案|参考|參考|链接|ファイル|参照|リンク|파일|참고|문서",
    ),
    (
        DECISIONS,
        r"decisions?\b|decided|rationale|trade ?offs?|решени|decisi[oó]n|decisões|décisions|"
        r"entscheidung",
        "决策|决定|決策|決定|判断|결정",
    ),
    (
        STATE,
        r"true now|state\b|status|current(ly)?\b|where (things|we|it|i)\b|progress|snapshot|wip\b|"
        r"in flight|situation|s working|what works|left off|^now$|tl ?dr|состояни|статус|текущ|"
        r"estado|situa[cç]|état|stand\b|stato|d?[oó]nde (estamos|paramos)|où (on )?en|где мы",
        "状态|狀態|现状|現狀|当前|目前|进度|进展|現状|現在|状態|状況|進捗|ステータス|현재|상태|현황|진행",
    ),
    (
        DONE,
        r"done\b|completed|accomplish|shipped|implemented|finished|delivered|changes\b|changed|"
        r"what (was|we|i|happened|worked|landed)|this session|session summary|fixed|fixes|"
        r"сделано|выполнен|изменени|hecho|completad|feito|conclu[ií]d|realizad|erledigt|réalisé",
        "已完成|完成|变更|改动|完了|実施|実装済|変更|やったこと|완료|변경|한 일",
    ),
    (
        GOAL,
        r"goals?\b|objectives?\b|purpose|mission|^tasks?( s)?$|summary|overview|context|background|"
        r"^why\b|what this|scope|original (task|request)|цель|задача|контекст|обзор|objetivo|"
        r"resum[eo]n?\b|objectif|ziel",
        "目标|目標|概况|概述|概要|背景|目的|摘要|总结|简介|목표|개요|배경|요약|목적",
    ),
)
_PATTERNS = [(family, re.compile(rf"\b(?:{words})"), lazy(cjk)) for family, words, cjk in _RULES]
_FILLERS = re.findall(
    r"\w+",
    "what s where how to do up the and is was left things step steps action actions item items "
    "task tasks work issue issues open known key immediate notes criteria when pasos passos étapes "
    "schritte шаги 단계",
)
_NUMBERING = re.compile(r"^(?:\d+ )+")
_ASIDE = re.compile(r"\(.*?\)|（.*?）")


def words_of(heading: str) -> str:
    """The heading in lower case, without numbering, emoji or punctuation."""
    words = " ".join(re.findall(r"[^\W_]+", heading[:200].lower()))
    return _NUMBERING.sub("", words)


@lru_cache(maxsize=256)
def family_of(heading: str) -> Family | None:
    """The family that a heading names. An aside in brackets counts only if the rest names none."""
    whole = words_of(heading)
    named = _first_rule(whole)
    bare = words_of(_ASIDE.sub(" ", heading[:200]))
    return named if named is HISTORY or bare == whole else _first_rule(bare) or named


def former_family(heading: str) -> Family | None:
    """What a heading names apart from its age: `Archived gotchas` names traps."""
    return _first_rule(words_of(heading), skip=HISTORY)


def _first_rule(words: str, skip: Family | None = None) -> Family | None:
    for family, spaced, unspaced in _PATTERNS:
        if family is skip:
            continue
        if spaced.search(words) or (not words.isascii() and unspaced().search(words)):
            return family
    return None


def is_finished(heading: str) -> bool:
    """Whether the heading ends by saying that its item is done."""
    return bool(re.search(r"(?:✅|\b(?:DONE|COMPLETED?|CLOSED))\W{0,4}$", heading[-40:]))


def names_state(heading: str) -> bool:
    """Whether a heading names the state and then what is next, as `Status, to do` does."""
    halves = re.split(r"(?i) and | [yeи] | et | und |[&/+,与和と및]", heading[:200])
    named = [family_of(half) or OTHER for half in halves]
    return named[0] in (STATE, DONE) and any(each.section == "Next action" for each in named)


def is_plain(heading: str) -> bool:
    """Whether a heading names a kind of text and no more, unlike `Staging status`."""
    words = words_of(heading)
    family = family_of(heading)
    if family is None or re.search(r"\d", heading) or _width(words) > 6:
        return False
    named = [_first_rule(word) for word in words.split() if word not in _FILLERS]
    return all(each and each.section == family.section for each in named)


def is_short(heading: str) -> bool:
    """Short enough to be the name of a kind of text, and not a sentence with a keyword in it."""
    words = words_of(_ASIDE.sub(" ", heading[:200]))
    return len(words.split()) <= 4 and _width(words) <= 10


def _width(words: str) -> int:
    """How many characters are Chinese, Japanese or Korean."""
    return sum(character >= "\u2e80" for character in words)
