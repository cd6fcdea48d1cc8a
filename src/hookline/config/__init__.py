"""Read and check config.toml."""
