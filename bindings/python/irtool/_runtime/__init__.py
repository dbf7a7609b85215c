"""Runs networks on the frameworks' own runtimes.

It is also loaded into interpreters that have no irtool, so it imports nothing from outside this
folder, and keeps to the syntax of Python 3.7.
"""
