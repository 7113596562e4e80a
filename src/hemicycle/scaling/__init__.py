"""The scaling methods: one contract, one result type, and a file for each method."""
