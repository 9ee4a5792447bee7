"""The roads, waters, farms and hamlets of the `countryside` landscape.

The land is a grid of square cells, each with one junction. Everything is worked out for one cell, one link or
one basin from the seed alone, in a piece of ground that no other may use. So it is the same whichever way you
arrive. Saves hold only the seed, so nothing here may change once it is released.

    +-------+-------+     Each link between two junctions keeps to the diamond that they form with two
    |     .'|'.     |     corners of the grid, and so do its houses. A basin of 2 by 2 cells keeps its
    |   A~~~|~~~B   |     streams and ponds to itself. Junctions and links avoid that water, or cross it.
    |     '.|.'     |
    +-------+-------+
"""
