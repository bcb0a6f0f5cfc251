"""INET's types, as a table of names. Each file here adds the rows in its `TYPES`."""
