"""Mirrors Slurm's running jobs into Berth as pinned allocations."""
