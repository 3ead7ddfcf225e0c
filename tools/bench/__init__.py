"""Benchmarks. Each figure stands beside a reference from the same run, so that ratios carry over."""
