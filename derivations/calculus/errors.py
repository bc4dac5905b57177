"""Why a formula could not be computed."""


class CalculusError(ValueError):
    """The expression is not of the kind that the procedure needs."""


class NotLinear(CalculusError):
    """An equation cannot be written as A w = b."""


class NotQuadratic(CalculusError):
    """An objective is not a quadratic plus a weighted L1 term."""
