"""Benchmarks run with the threads that the product has."""

from renalmap.dashboard.cli import keep_linear_algebra_serial

keep_linear_algebra_serial()
