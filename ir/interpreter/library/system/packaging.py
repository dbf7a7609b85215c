"""Its `version` decides which layers many libraries define."""
