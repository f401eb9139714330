"""What every other package stands on: checks, words, progress and descriptions."""
