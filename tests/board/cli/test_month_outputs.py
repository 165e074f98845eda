"""Saving a run's outputs: what is kept, what is refused, and what a crash can leave."""

import itertools
import os
from pathlib import Path

import pytest

from tympan.board.cli.common import Failure
from tympan.board.cli.month_outputs import OutputFolder
from tympan.supervisor.month.messages import OUTPUTS, REGISTER, RESULT

OLD, NEW = dict.fromkeys(OUTPUTS, b"head\nold\n"), dict.fromkeys(OUTPUTS, b"head\nnew\n")


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_no_moment_shows_old_beside_new_or_lacks_a_register(tmp_path, monkeypatch):
    OutputFolder(tmp_path).save(OLD, None)
    moments = []

    def watch(name, call):
        def watched(*arguments, **options):
            call(*arguments, **options)
            moments.append({name: data for name, data in held(tmp_path).items() if name in OUTPUTS})

        monkeypatch.setattr(Path, name, watched)

    watch("replace", Path.replace)
    watch("unlink", Path.unlink)
    OutputFolder(tmp_path).save(NEW, OLD[REGISTER])
    assert len(moments) >= len(OUTPUTS)
    for moment in moments:
        assert REGISTER in moment
        assert len(set(moment.values())) == 1
        assert RESULT not in moment or moment == NEW
    assert held(tmp_path) == NEW


@pytest.mark.parametrize("written", range(len(OUTPUTS)))
def test_a_full_disk_leaves_the_old_result(tmp_path, monkeypatch, written):
    OutputFolder(tmp_path).save(OLD, None)
    calls = itertools.count()

    def fsync(descriptor):
        if next(calls) == written:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(Failure, match="No space left"):
        OutputFolder(tmp_path).save(NEW, None)
    assert held(tmp_path) == OLD


def test_a_register_whose_rows_would_be_lost_is_kept(tmp_path):
    folder, both = OutputFolder(tmp_path), NEW | {REGISTER: b"head\r\nold\r\nnew\r\n"}
    for outputs in (OLD, OLD, both):
        assert "kept" not in "".join(folder.save(outputs, None))
    assert "register-1.csv" in folder.save(NEW, b"another register")[-1]
    assert "register-2.csv" in folder.save(OLD, None)[-1]
    copies = {"register-1.csv": both[REGISTER], "register-2.csv": NEW[REGISTER]}
    assert held(tmp_path) == OLD | copies
    assert {path.name for path in folder.own_files()} == {*OLD, *copies}


def test_a_linked_register_stays_linked_and_private(tmp_path):
    (shared := tmp_path / "shared.csv").touch(0o600)
    (tmp_path / REGISTER).symlink_to(shared)
    OutputFolder(tmp_path).save(NEW, b"")
    assert (shared.read_bytes(), shared.stat().st_mode & 0o777) == (NEW[REGISTER], 0o600)
    assert (tmp_path / REGISTER).is_symlink()


def test_the_check_refuses_early_and_makes_nothing(tmp_path):
    OutputFolder(tmp_path / "new" / "deep").check([], None)
    assert not held(tmp_path)
    (folder := OutputFolder(tmp_path)).save(OLD, None)
    folder.check([tmp_path], tmp_path / REGISTER)
    for inputs, register in (([tmp_path / REGISTER], None), ([], tmp_path / RESULT)):
        with pytest.raises(Failure, match="Will not write over"):
            folder.check(inputs, register)
    with pytest.raises(Failure, match="Not a directory"):
        OutputFolder(tmp_path / RESULT).check([], None)
    (tmp_path / "in" / RESULT).mkdir(parents=True)
    with pytest.raises(Failure, match="not a file"):
        OutputFolder(tmp_path / "in").check([], None)
