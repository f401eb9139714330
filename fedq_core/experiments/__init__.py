"""The Experiment: describing it, running it, sweeping it and reading its result."""
