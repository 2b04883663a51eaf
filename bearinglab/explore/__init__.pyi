from .bands import envelope as envelope
from .tucker import lrantd as lrantd
