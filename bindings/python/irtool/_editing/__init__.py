"""Edits live networks: answers the core's questions about them, and builds the edited copies."""
