"""The classic methods of vibration analysis, which the papers compare with."""
