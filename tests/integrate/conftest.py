import shutil
from types import SimpleNamespace

import pytest

from hosts import Project


@pytest.fixture(scope="session")
def pristine_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    Project(SimpleNamespace(folder=folder)).create()
    return folder


@pytest.fixture
def project(tracevet, pristine_project):
    shutil.copytree(pristine_project, tracevet.folder, dirs_exist_ok=True)
    return Project(tracevet)
