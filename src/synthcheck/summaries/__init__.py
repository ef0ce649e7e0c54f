"""What metrics know about the data. Only a summary sees rows.

A summary is filled from a batch and merges with another of its kind, so it comes out the same in
memory, from a stream and on a cluster.
"""
