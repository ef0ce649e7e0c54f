"""Does the verdict pass fresh real data, and name the defects that are planted in it?

Run it with `make bench ARGS=discernment`. Each real table is split at random into halves. The
first plays the real data. The second plays a perfect generator, and then a faulty one.

- `tables` reads the public tables, and `halves` splits one and sorts its columns by kind.
- `derived` makes the kinds of column that the public tables lack.
- `defects` holds the ways to damage a half, one function each.
- `trials` calls synthcheck and judges its answers.
- `report` prints the figures, and `command` ties it all together.
"""
