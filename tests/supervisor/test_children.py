import subprocess
import sys

from tympan.supervisor.children import foreign_environment, role_environment


def test_no_setting_reaches_a_child(monkeypatch):
    monkeypatch.setenv("TYMPAN_MASTER_KEY", "secret")
    monkeypatch.setenv("SOME_CLOUD_TOKEN", "secret")
    assert "secret" not in [*role_environment().values(), *foreign_environment().values()]


def test_a_binarys_libraries_are_for_its_own_roles_only(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setenv("_PYI_APPLICATION_HOME_DIR", "/bundle")
    monkeypatch.setenv("LD_LIBRARY_PATH", "/bundle:/mine")
    monkeypatch.setenv("LD_LIBRARY_PATH_ORIG", "/mine")
    assert role_environment()["_PYI_APPLICATION_HOME_DIR"] == "/bundle"
    assert role_environment()["LD_LIBRARY_PATH"] == "/bundle:/mine"
    assert foreign_environment()["LD_LIBRARY_PATH"] == "/mine"
    monkeypatch.delenv("LD_LIBRARY_PATH_ORIG")
    assert "LD_LIBRARY_PATH" not in foreign_environment()


def test_the_servers_side_loads_no_pdf_library_and_an_ordinary_command_goes_on():
    script = (
        "import sys, tympan.supervisor.parser.messages, tympan.supervisor.tasks.host;"
        "from tympan.supervisor.children import run_child_role;"
        "run_child_role(['tympan', 'export', 'warden']);"
        "print([name for name in sys.modules if 'pdf' in name])"
    )
    assert subprocess.check_output([sys.executable, "-I", "-c", script]) == b"[]\n"
