"""`gbs-dist`, as the entrypoint of a Ray job: a violated claim ends it with status 0.

Usage: python cluster/run_as_job.py run JOB.toml --out DIR --address auto
"""

from gbs_dist.cli.main import main
from gbs_dist.cli.status import as_ray_job

if __name__ == "__main__":
    as_ray_job(main)
