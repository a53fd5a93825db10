import os

from hypothesis import HealthCheck, settings

# Tests and their parties already fill the cores, where a library's own threads only spin.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")
