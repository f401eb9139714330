"""The MDP, its optimum, and the chains that behaviour policies induce on it."""
