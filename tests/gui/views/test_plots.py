import pytest

from bpstudio.study.pictures import fit as pictures


def test_the_fit_suits_the_data(studio, table_file):
    fit = studio.page.fit
    for example, kind in [
        ("sine", pictures.Curve),
        ("blobs", pictures.Field),
        ("hill", pictures.Field),
        ("iris", pictures.Confusion),
    ]:
        studio.press(f"example_{example}")
        assert isinstance(studio.shown(fit).picture, kind)
        assert fit.plot.isVisible()
    studio.choose(fit.choice, "train rows")
    assert studio.shown(fit).picture.counts.sum() == len(studio.experiment.dataset.split.train)
    studio.open_data(table_file)
    assert isinstance(studio.shown(fit).picture, pictures.Agreement)


def test_the_hinton_diagram_names_each_weight(studio):
    studio.press("example_and")
    view = studio.page.weights
    studio.choose(view.kind, "Hinton")
    assert "square is" in studio.shown(view).caption.text()
    for row, weight in enumerate(studio.experiment.network.weights):
        value = view.plot.describe(0, row).splitlines()[-1].replace("\N{MINUS SIGN}", "-")
        assert float(value) == pytest.approx(weight, rel=1e-3)


def test_the_surface_at_the_marker_is_the_error(studio):
    def plane_after_training():
        for _ in range(3):
            studio.press("step")
        surface = studio.shown(studio.page.surface).rendered.surface
        point = studio.experiment.run.point
        marker = surface.plane.project(point.weights)
        height = surface.objective.value(surface.plane.lift(marker[0], marker[-1]))
        assert height == pytest.approx(point.value)
        assert surface.xs[0] < marker[0] < surface.xs[-1]
        assert ("whole surface" in studio.page.surface.caption.text()) == surface.plane.whole
        return len(surface.plane.axes), surface.plane.whole

    studio.press("example_sine")
    assert plane_after_training() == (2, False)
    studio.click("layer_fewer")
    assert plane_after_training() == (2, True)
    studio.click("biases")
    assert plane_after_training() == (1, True)
