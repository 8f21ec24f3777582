import nbformat
import pytest
from nbclient import NotebookClient
from support import ROOT


@pytest.mark.parametrize("path", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda path: path.stem)
def test_the_notebook_runs_on_a_small_set(path, small_file, monkeypatch):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in code), "notebooks are stored without outputs"
    monkeypatch.setenv("NOTEBOOK_DATA", str(small_file))
    monkeypatch.setenv("NOTEBOOK_TRIALS", "2")
    NotebookClient(notebook, timeout=300, kernel_name="python3").execute()
    assert code[-1].outputs
