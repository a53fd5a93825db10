"""cctree's opponents on SecretFlow SPU. They run in SPU's own environment and import no cctree.

    growth    the papers' tree, on Cheetah (Huang, Lu, Hong and Ding, USENIX Security 2022) or, for
              three parties, ABY3 (Mohassel and Rindal, CCS 2018). It opens what cctree opens.
    kmeans    Lloyd's algorithm on Cheetah. It opens only the last centres.
    matching  an intersection by RR22 (Raghuraman and Rindal, CCS 2022), from file to file.

The parties are threads. Unless a slow link is imitated, they pay for no sockets.
"""
