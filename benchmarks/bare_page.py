"""The least that a Streamlit page can do to redraw two Plotly charts from a slider."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

st.set_page_config(layout="wide")
with st.container(key="top"):
    value = st.select_slider("Value", range(21), value=20, key="heterogeneity")
for i, column in enumerate(st.columns(2)):
    figure = go.Figure(go.Scatter(y=np.random.default_rng([i, value]).random(200)))
    column.plotly_chart(figure, key=str(i))
