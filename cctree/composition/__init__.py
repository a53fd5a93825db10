"""The second paper's protocol: agents grow their own trees, and a master merges the structures."""
