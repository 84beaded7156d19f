"""How well `toeic audit` finds wrong keys that are planted in 5% of a bank.

toeic solve BANK -o solved.jsonl && python -m benchmarks.planted_keys solved.jsonl
"""

import json
import random
import sys
from dataclasses import replace
from pathlib import Path

from toeic.audit import WRONG_KEY, audit
from toeic.evaluation.solution import Solution
from toeic.reading import read_questions

_PLANTINGS = 200


def main(solved: Path) -> None:
    # The model never sees a key, so one solving serves every planting.
    rows = [json.loads(line) for line in solved.read_bytes().splitlines()]
    pairs = zip(read_questions(solved).records, rows, strict=True)
    bank = {question.id: Solution(question, row["probabilities"]) for question, row in pairs}
    count = round(0.05 * len(bank))
    found = false = 0
    for seed in range(_PLANTINGS):
        chance = random.Random(seed)
        planted = {id: _with_wrong_key(bank[id], chance) for id in chance.sample(list(bank), count)}
        flagged = {
            suspect.id for suspect in audit(list((bank | planted).values())) if suspect.reason == WRONG_KEY
        }
        found += len(flagged & planted.keys())
        false += len(flagged - planted.keys())
    planted_in_all, rest_in_all = count * _PLANTINGS, (len(bank) - count) * _PLANTINGS
    print(f"found {found / planted_in_all:.1%}, and flagged {false / rest_in_all:.2%} of the rest")


def _with_wrong_key(solution: Solution, chance: random.Random) -> Solution:
    question = solution.question
    wrong = [place for place, option in enumerate(question.options) if option != question.key]
    return replace(solution, question=replace(question, answer=chance.choice(wrong)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
