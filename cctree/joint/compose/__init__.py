"""The second paper's protocol: each party grows its own tree, and a master merges them."""
