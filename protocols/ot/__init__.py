"""Oblivious transfer between two semi-honest parties, and products of their private values.

Each module stands on the ones before it:

    blocks     128-bit blocks, AES as a generator and as a hash
    base       127 transfers from public-key operations
    iknp       ... extended to Ferret's first correlated transfers
    halftree   shares of sparse vectors
    ferret     ... extended to any number, for 2.5 bits each
    channel    the parties take turns, so that a layer of a circuit is one round
    transfers  random transfers in both directions
    products   one party's bits times the other's values, in a ring of `rings`
    gilboa     products in a prime field
    widening   narrow numbers in a wider ring, their squares, and products of any two
    choices    one party's bits times shared values, in a chain
    truth      small Boolean functions of two private numbers
    carries    a shared number's bits and sign
    lookup     long public tables, read at a shared index
    dealing    third parties' columns, shared between the two
    punctured  keys in common for every value but an item's own
    columns    secret sets of items and their histograms, cut up by `slabs`
    shuffle    a permutation that neither party knows, over `benes`
"""
