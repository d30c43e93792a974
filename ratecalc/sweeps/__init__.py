"""Sweeps over sample sizes and seeds. It knows no estimator, and never imports torch.

Any sweep needs `options`, `streams`, `workers`, `progress`, `folder_lock` and `files`.
`sweep` runs a user's own function: `trials` calls it once, `trial_processes` in a child process,
`trial_runner` for all that a `trial_folder` lacks, and `trial_sweep` is the result.
"""
