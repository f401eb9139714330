"""The address of Explore's World mode."""

from fedq_core.ui.views import explore

explore.open_mode("world")
