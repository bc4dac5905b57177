"""Hypothesis is seeded and quick by default; `--hypothesis-profile long` searches afresh."""

from hypothesis import settings

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, report_multiple_bugs=False
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=2000, print_blob=True
)
settings.load_profile("quick")
