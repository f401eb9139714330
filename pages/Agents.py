"""The address of Explore's Team mode."""

from fedq_core.ui.views import explore

explore.open_mode("team")
