from .animation import bearing as bearing
from .bands import envelope as envelope
from .history import life as life
from .learning import dictionary as dictionary
from .separation import tssa as tssa
from .tucker import lrantd as lrantd
from .upload import recording as recording
from .whitening import prewhiten as prewhiten
