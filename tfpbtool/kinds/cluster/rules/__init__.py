"""The table of check rules. To add one, add a Rule; docs/cluster-rules.md is made from them."""

from tfpbtool.kinds.cluster.cluster import STRATEGIES
from tfpbtool.kinds.cluster.rules import addresses, reading, roles, tasks

__all__ = ["BY_CODE", "RULES", "STRATEGIES"]

RULES = [*reading.RULES, *addresses.RULES, *tasks.RULES, *roles.RULES, *tasks.TOGETHER_RULES]
BY_CODE = {rule.code: rule for rule in RULES}
