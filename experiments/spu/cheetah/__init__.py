"""A CCTree on SecretFlow SPU's Cheetah (Huang, Lu, Hong and Ding, USENIX Security 2022).

Each of two parties holds half the rows, or half the attributes. They open, a level at a time,
which nodes are small and, for the rest, pure or the split attribute: just what cctree's oblivious
protocol opens. The parties are threads on SPU's in-memory link, so they pay for no sockets.

This package runs in SPU's own environment and imports nothing from cctree.
"""
