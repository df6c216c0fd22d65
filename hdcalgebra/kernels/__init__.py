"""Generated JAX kernels. Importing them loads no SymPy."""
