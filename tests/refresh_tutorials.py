"""Run tutorials on the real recordings and store their outputs: python tests/refresh_tutorials.py tutorials/*.ipynb"""

import sys

import nbformat
from nbclient import NotebookClient

WIDGET = "application/vnd.jupyter.widget-view+json"

for path in sys.argv[1:]:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(notebook, store_widget_state=False, record_timing=False, coalesce_streams=True).execute()
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # Until the cell is run, JupyterLab would show a dead widget instead of the explorer's picture.
            output.get("data", {}).pop(WIDGET, None)
    nbformat.write(notebook, path)
