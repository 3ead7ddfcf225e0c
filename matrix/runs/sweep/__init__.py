"""Measuring what some results lack, and confirming it."""
