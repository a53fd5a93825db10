"""Ways to look at a tree or a run. In every one of them, a category's text stays text."""
