"""The methods of this package that tests/test_contract.py tries."""

import bearinglab as bl

METHODS = {"mend_gaps": (bl.mend_gaps, 1)}
