"""An MkDocs hook: on the site, the Python page goes on with the API's docstrings."""


def on_page_markdown(markdown: str, page, **_: object) -> str:
    api = "\n## Reference\n\n::: bpstudio.api\n\n::: bpstudio.estimators\n"
    return markdown + api * (page.file.src_uri == "python.md")
