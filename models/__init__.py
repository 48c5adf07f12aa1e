"""The chip: its description, its instruction table and its timing."""
