"""Settings of the engine that are not from the paper. At its default, each changes nothing.

`simulate` and `Experiment` both take them from here, and parts read them from the Problem.
"""

from fedq_core.base.schema import Count, Description, addition


class Extensions(Description):
    attendance: float = addition(
        1.0,
        "Attendance",
        "The chance that an agent's upload arrives in a round. If it does not, the agent's work "
        "in that round is lost. Everyone receives the merged table.",
        (0.05, 0.1, 0.2, 0.25, 0.33, 0.5, 0.67, 0.75, 0.9, 1),
        gt=0,
        le=1,
    )
    faulty: Count = addition(
        0,
        "Faulty agents",
        "The first so many upload a random table, and claim to have visited every pair at every "
        "step.",
        (0, 1, 2, 3, 4),
        ge=0,
        le=10**6,
    )
    upload_top: Count | None = addition(
        None,
        "Entries in an upload",
        "An agent sends only so many of the entries that it visited: those that it changed most.",
        (1, 2, 4, 8, 16, 32, 64, 128),
        unset="all",
        ge=1,
        le=10**12,
    )
    tau_growth: float = addition(
        1.0,
        "Growth of τ",
        "Each round is this many times as long as the one before. The paper leaves open whether "
        "that helps.",
        (1, 1.01, 1.02, 1.05, 1.1, 1.2, 1.5, 2),
        ge=1,
        le=1000,
    )
    greed: float = addition(
        0.0,
        "Greed",
        "The chance that an agent takes the best action in its own table, and not one from its "
        "behaviour policy. The coverage is then counted from the run.",
        (0, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 1),
        ge=0,
        le=1,
    )
    exact_targets: bool = addition(
        False,
        "Exact targets",
        "The same visits, but each update uses the expectation of $r + \\gamma \\max Q'$ in "
        "place of a sample. What error remains is not from sampling.",
    )
