import pytest

from foldwise.store.receipts import Receipt, is_current, jobs_begun, receipt_path, revoke


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "study").mkdir()
    (tmp_path / "study" / "extra.png").touch()
    Receipt("settings", "data", ["extra.png"]).leave(tmp_path / "study", "figures")
    return tmp_path / "study"


def test_a_receipt_holds_for_its_own_settings_and_data(folder):
    assert is_current(folder, "figures", "settings", "data")
    assert is_current(folder, "figures", "settings", None)
    assert not is_current(folder, "figures", "other", "data")
    assert not is_current(folder, "figures", "settings", "other")
    assert not is_current(folder, "audit", "settings", "data")


def test_a_missing_undeclared_file_voids_it(folder):
    (folder / "extra.png").unlink()
    assert not is_current(folder, "figures", "settings", "data")


def test_a_cut_receipt_is_void(folder):
    path = receipt_path(folder, "figures")
    whole = path.read_text().rstrip()
    for length in range(len(whole)):
        path.write_text(whole[:length])
        assert not is_current(folder, "figures", "settings", "data")


def test_revoking_removes_the_jobs_files_within_its_study_and_remembers_the_job(folder):
    (folder.parent / "mine.csv").touch()
    Receipt("settings", "data", ["extra.png", "../mine.csv"]).leave(folder, "figures")
    revoke(folder, "figures")
    assert not (folder / "extra.png").exists()
    assert (folder.parent / "mine.csv").exists()
    assert not is_current(folder, "figures", "settings", "data")
    assert jobs_begun(folder) == ["figures"]
