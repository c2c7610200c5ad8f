"""Measures benchreg's detection rates, error and overhead beside hyperfine and perf stat."""
