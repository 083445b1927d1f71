"""What the site's worker processes run."""

import os
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from grader.batch.pool import DIED, grade_one
from grader.batch.run import SEEDS
from grader.course.topic import Topic
from grader.i18n import speaking
from grader.intake.submission import Work
from grader.judge.budget import Budget
from grader.judge.judge import Judge
from grader.results import Result
from grader.site.hiding import for_student

_KEPT_SEEDS = 6


@dataclass(eq=False)
class _Seed:
    judge: Judge
    seen_by: set[str] = field(default_factory=set)


_seeds: list[_Seed] = []  # the one that was used last comes last


def make_judge(topic: Topic, private: Path, seed: int | None, lang: str, nice: int) -> Judge:
    """With no `seed`, a judge for feedback. Its process is never told the secret one."""
    os.nice(nice)
    judge = Judge(topic, seed or secrets.randbelow(SEEDS) + 1, lang, private=[private], guarded=not seed)
    # Where Linux shares the cores out by session, `nice` counts only within one. The sandbox has its own.
    for process in (psutil.Process(), *psutil.Process().children()) if nice else ():
        for _try in range(10):  # the kernel takes one such change in a tenth of a second
            with suppress(OSError):
                Path(f"/proc/{process.pid}/autogroup").write_text(str(nice))
                break
            time.sleep(0.1)
    return judge


def grade(judge: Judge, work: Work, lang: str, seconds: float | None, is_hopeless: bool = False) -> Result:
    """Raises OverBudget if the work needs more than `seconds` on top of twice the reference's time.

    Work that `is_hopeless` has been the death of other processes, and is not run.
    """
    judge = _on_fresh_seed(judge, work.student, lang) if judge.guarded else judge
    if is_hopeless:
        result = judge.failed(work, DIED)
    else:
        usual = sum(grader.baseline.seconds for grader in judge.graders())
        result = grade_one(judge, work, Budget(seconds + 2 * usual) if seconds else None)
    if not judge.guarded:
        return result
    with speaking(judge.topic.messages(lang)):
        return for_student(result)


def _on_fresh_seed(judge: Judge, student: str, lang: str) -> Judge:
    """Nobody meets a seed twice. Classmates share one, since its first use costs ten times the later ones."""
    unseen = (each for each in _seeds if each.judge.lang == lang and student not in each.seen_by)
    seed = max(unseen, key=lambda each: len(each.seen_by), default=None)
    seed = seed or _Seed(judge.variant(secrets.randbelow(SEEDS) + 1, lang))
    seed.seen_by.add(student)
    _seeds[:] = [*(each for each in _seeds if each is not seed), seed][-_KEPT_SEEDS:]
    return seed.judge
