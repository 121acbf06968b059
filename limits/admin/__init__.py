from limits.admin import cubes, definitions, evaluation, rates

__all__ = ["cubes", "definitions", "evaluation", "rates"]
