import os

from hypothesis import HealthCheck, settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as `calibrate` does; tests load NumPy before it can

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--robot", metavar="FILE", help="run tests/hil on this robot: the real one, unless --sim"
    )
    parser.addoption("--sim", choices=["wire", "physics"], help="rehearse tests/hil on a virtual board")
    parser.addoption("--port", help="with --robot: a path or pyserial URL, in place of the file's")
