import shutil
from types import SimpleNamespace

import pytest

from hosts import Project
from kinetos import Kineto


@pytest.fixture(scope="session")
def pristine_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    Project(SimpleNamespace(folder=folder)).create()
    return folder


@pytest.fixture
def project(tracevet, pristine_project):
    shutil.copytree(pristine_project, tracevet.folder, dirs_exist_ok=True)
    return Project(tracevet)


@pytest.fixture
def kineto(tracevet):
    return Kineto(tracevet)


@pytest.fixture(params=["", "third_party/kineto"], ids=["alone", "in-pytorch"])
def either(tracevet, request):
    return Kineto(tracevet, request.param)
