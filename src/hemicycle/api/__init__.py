"""The Python interface. pandas in gives pandas out; a list or polars gives polars."""
