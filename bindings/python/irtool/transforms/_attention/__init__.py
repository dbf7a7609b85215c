"""Finds hand-written attention, and writes the fused call in its place."""
