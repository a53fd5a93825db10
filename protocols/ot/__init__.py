"""Oblivious transfer between two semi-honest parties, and products of their private values.

Each module stands on the ones before it:

    blocks     128-bit blocks, AES as a generator and as a hash
    base       127 transfers from public-key operations
    iknp       ... extended to Ferret's first 74,036 correlated transfers
    halftree   shares of sparse vectors
    ferret     ... extended to any number, for under two bits each
    transfers  random transfers in both directions
    products   one party's bits times the other's values, in a ring of `rings`
    digits     small private tables, read at a private index
    gilboa     products in a prime field
    widening   narrow numbers and their squares in a wider ring
    dealing    third parties' columns, shared between the two
    punctured  keys in common for every value but an item's own
    columns    secret sets of items and their histograms, cut up by `slabs`
    shuffle    a permutation that neither party knows, over `benes`
"""
