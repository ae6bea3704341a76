# scripts/docs gathers the pages in build/site-pages.
site_name: Kalta
docs_dir: build/site-pages
site_dir: build/site
# So that it can be read from disk, without a network.
use_directory_urls: false
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions: [pymdownx.superfences, {pymdownx.highlight: {noclasses: true}}]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            show_root_heading: true
            show_source: false
            show_if_no_docstring: true
            separate_signature: true
            show_signature_annotations: true
nav:
  - README.md
  - Guides: [docs/guide-fault.md, docs/guide-alerts.md, docs/guide-mine.md, docs/guide-classify.md]
  - A file of readings:
      [docs/command-line.md, docs/input-files.md, docs/scanning.md, docs/exploring.md, docs/watching.md]
  - Python: [docs/python.md, docs/scikit-learn.md, docs/stumpy.md]
  - Profiles:
      [docs/matrix-profile.md, docs/tallies.md, docs/streaming.md, docs/multichannel.md, docs/checkpoints.md]
  - Mining: [docs/motifs-and-discords.md, docs/search.md, docs/mining.md]
  - Batches of series:
      [docs/features.md, docs/distances.md, docs/clustering.md, docs/statistics.md, docs/reducing-and-fitting.md]
  - Devices: [docs/devices.md, docs/opencl.md, docs/what-runs-where.md]
  - Random numbers: [docs/random.md, docs/surrogates.md]
  - Reference:
      - reference/python.md
      - C++ reference: reference/cpp/annotated.html
      - docs/performance.md
  - Existing programs: [CHANGELOG.md, docs/khiva.md, docs/curand.md]
  - Working on Kalta:
      [docs/building.md, docs/engine.md, docs/portable-kernels.md, fuzz/README.md, examples/README.md]
