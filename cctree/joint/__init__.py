"""A run between parties: the plan, matching rows, and a folder for each protocol."""
