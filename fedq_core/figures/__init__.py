"""Data in, Plotly figure out. Colours are chosen to work on light and dark pages alike."""
