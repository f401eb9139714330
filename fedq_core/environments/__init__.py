"""The catalogue of MDPs, and the families of behaviour policies."""
