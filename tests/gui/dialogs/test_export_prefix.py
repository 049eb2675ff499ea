from PySide6.QtTest import QTest

from bpstudio.gui.dialogs.export import ExportDialog


def test_the_preview_follows_the_prefix_as_it_is_typed(studio):
    studio.press("export")
    studio.wait_until(lambda: studio.window.findChild(ExportDialog))
    dialog = studio.window.findChild(ExportDialog)
    studio.choose(dialog.where, "A microcontroller")
    dialog.form.fields["name"].selectAll()
    QTest.keyClicks(dialog.form.fields["name"], "gas")
    studio.wait_until(lambda: "gas_predict" in dialog.usage.toPlainText())
    assert "gas_predict" in dialog.preview.toPlainText()
