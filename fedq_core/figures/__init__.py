"""Data in, Plotly chart out. Colours are chosen to work on light and dark pages alike."""
