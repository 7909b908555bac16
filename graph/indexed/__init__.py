"""The graph and the loads' rows in a form in which a few keys are found, and changed, without reading the rest."""
