"""Run batches on all cores or on a Dask cluster, and keep what is done."""
