site_name: Backprop Studio
site_dir: build/site
use_directory_urls: false  # so that it can be read from the disk
exclude_docs: "*.py"
theme: {name: readthedocs, highlightjs: false}
hooks: [docs/api_page.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: numpy
            docstring_options: {warn_unknown_params: false}  # they arrive as **options
            show_source: false
            show_root_toc_entry: false
            heading_level: 3
validation:
  anchors: warn
  omitted_files: warn
nav:
  - index.md
  - installing.md
  - Walk-throughs: [walk-lecture.md, walk-homework.md, walk-table.md, walk-experiments.md, walk-firmware.md]
  - The window: [window.md, auto-fit.md, equations.md, planning.md, examples.md]
  - The tabs: [train.md, race.md, pruning.md, growing.md, results.md, explore.md, compare.md, backprop.md, rows.md, slides.md]
  - Teaching: [lessons.md, teaching.md]
  - Data: [importing.md, data-files.md, preparing.md, splits.md]
  - Models: [exports.md, uncertainty.md, model-file.md]
  - Without the window: [command-line.md, python.md]
  - How it works: [algorithms.md, performance.md, architecture.md, adding-an-optimiser.md]
  - glossary.md
