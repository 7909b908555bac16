"""Centrality, communities, neighbourhood churn and social closeness."""
