import pytest


@pytest.fixture(scope="module", autouse=True)
def jupyter_data(tmp_path_factory):
    """Keep the tests' secret seed out of the real home folder."""
    folder = tmp_path_factory.mktemp("jupyter-data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_DATA_DIR", str(folder))
        yield folder
