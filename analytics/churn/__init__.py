"""Who will leave, why, and whether the network tells us."""
