"""A t-test between two sets of traces, and the lines of Python that it finds."""
