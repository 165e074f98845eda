from tests.contract import surface


def test_no_released_name_has_gone():
    recorded = surface.recorded()
    assert {"command tympan serve --port", "route POST /api/exports query paper"} <= recorded
    assert sorted(recorded - surface.present()) == [], (
        "These names have been released, and must keep working: bring them back. "
        "To add new names to the list, run scripts/record-names."
    )


def test_recording_only_adds(tmp_path):
    (path := tmp_path / "released.txt").write_text("setting gone\nsetting port\n")
    added = surface.record(path)
    assert "setting host" in added
    assert "setting port" not in added
    assert surface.recorded(path) - surface.present() == {"setting gone"}
