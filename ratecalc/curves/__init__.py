"""Slopes of learning curves, and verdicts on them.

`learning_curves` is the entry point for a user's table, and works in three stages:

- Reading: `summary_rows`, `column_names`, `column_roles`, `points`, `restarts` and `direction`
  find the curves in the table, and `expected` reads the rate to test.
- Fitting: `regression`, `law` and `floor` fit a power law, and `bend` tests its shape.
- Answering: `curve` and `scores` hold what was found, and `cautions` says when not to trust it.

`slope` is the simple case in which every seed has every size, and holds the rule for a verdict.
`best_value` finds the best value of a tuning argument at each size. `two_terms` fits a law in two
sizes, and `two_sizes` does so for a user's table.
This package may import `formulas`, `orders` and `tables`.
"""
