import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent))  # for held_out and peers, which the benchmark shares
