"""Compares two networks by running them, in this process or in workers."""
