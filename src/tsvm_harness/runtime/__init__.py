"""Where work runs: the engine, other programs, threads and Dask."""
