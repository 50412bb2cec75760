"""scripts/benchmark: halolab beside its peers, held against its targets."""
