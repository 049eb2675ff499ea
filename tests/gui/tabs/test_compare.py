def test_compare_then_save_and_open_new_rows(studio, tmp_path):
    page = studio.open_tab("Generative")
    studio.type("splits", "3")
    studio.run_to_end()
    studio.settle()
    assert "Mean of 3 splits" in page.curves.caption.text()
    assert "Naive Bayes" in page.boundaries.caption.text()
    assert "Gaussian discriminant" in page.boundaries.numbers()["series"]

    studio.type("sample_rows", "40")
    studio.settle()
    studio.answer_file_dialog(tmp_path / "new.csv")
    studio.click("save_samples")
    studio.settle()
    assert len((tmp_path / "new.csv").read_text("utf-8").splitlines()) == 41
    studio.document.may_replace = lambda: True
    studio.click("open_samples")
    studio.settle()
    assert studio.experiment.dataset.table.rows == 40
