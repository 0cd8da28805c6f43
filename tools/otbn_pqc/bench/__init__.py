"""The benchmark. Internal.

`measure` turns jobs into a Report. `tables` and `plots` show one, and `docs` makes the
documentation's figures from several.
"""

from otbn_pqc.bench.measure import Job, Plan, measure, standard_runs
from otbn_pqc.bench.report import Report, Timing

__all__ = ["Job", "Plan", "Report", "Timing", "measure", "standard_runs"]
