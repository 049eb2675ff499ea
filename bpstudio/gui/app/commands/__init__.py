"""The menus and the toolbar, and what each entry does."""
