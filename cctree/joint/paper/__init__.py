"""The first paper's protocol, a level at a time: Algorithms 1-4 horizontal, 5-8 vertical.

It reveals more than the tree, and more than the paper's theorems say. See docs/security.md.

Sheikhalishahi and Martinelli, "Privacy preserving clustering over horizontal and vertical
partitioned data" (ISCC 2017).
"""
