"""Networks, oblivious transfer and secure computation. Nothing here knows of trees or tables."""
