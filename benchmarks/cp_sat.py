"""beta_star by a direct CP-SAT model on one thread: find a worse subset until there is none."""

import json
import sys
import time
from fractions import Fraction

import numpy as np
from ortools.sat.python import cp_model


def worse_subset(table, level, limit):
    model = cp_model.CpModel()
    chosen = [model.new_bool_var(f"row {row}") for row in range(len(table))]
    cap = model.new_int_var(1, len(table), "cap")
    model.add(sum(chosen) * level.numerator > cap * level.denominator)
    for test in table.T:
        mostly_yes = model.new_bool_var("")
        for side, when in ((test, ~mostly_yes), (~test, mostly_yes)):
            model.add(sum(chosen[row] for row in np.flatnonzero(side)) <= cap).only_enforce_if(when)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers, solver.parameters.max_time_in_seconds = 1, max(0.01, limit)
    status = solver.solve(model)
    found = status in (cp_model.OPTIMAL, cp_model.FEASIBLE)
    return status, table[[solver.boolean_value(one) for one in chosen]] if found else None


def main(path, limit):
    table, level, started = np.load(path), Fraction(1, 3), time.perf_counter()
    while True:
        status, rows = worse_subset(table, level, limit - (time.perf_counter() - started))
        if rows is None:
            break
        yes = rows.sum(axis=0)
        level = Fraction(int(np.minimum(yes, len(rows) - yes).max()), len(rows))
    spent = time.perf_counter() - started
    print(
        json.dumps(
            {"split": str(level), "finished": status == cp_model.INFEASIBLE, "seconds": spent}
        )
    )


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
