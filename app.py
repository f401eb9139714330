"""Explore: change the world or the team, and watch them learn."""

from fedq_core.ui.frame import shell
from fedq_core.ui.views import explore

with shell.page("Explore"):
    explore.show()
