"""The second stage: decides how each cell of a `model.Spec` is carried out.

conditions    when a lowering applies
ladders       each cell's lowerings, fastest first
question, explain, matrix    the plan in words, for one call and for all cells
"""

from atomsmith.plan.ladders import FASTEST_FIRST, BackendPlan, Plan

__all__ = ["FASTEST_FIRST", "BackendPlan", "Plan"]
