"""The tree, its file, the loop that grows it, and counting rows in its nodes."""
