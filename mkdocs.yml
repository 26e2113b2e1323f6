site_name: atomsmith
site_dir: build-site
use_directory_urls: false
strict: true
hooks: [docs/hooks.py]
extra_css: [docs/site.css]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections, search.highlight]

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

# docs/hooks.py gives each page its path in the checkout.
nav:
  - Home: README.md
  - Start:
      - docs/install.md
      - Guide: docs/guide.md
      - docs/porting.md
      - docs/performance.md
  - Use:
      - docs/api.md
      - docs/scatter.md
      - docs/ranks.md
      - docs/python.md
      - docs/synchronisation.md
      - docs/semantics.md
      - Operations: generated/docs/operations.md
      - Support matrix: generated/docs/support-matrix.md
  - Extend:
      - docs/extending.md
      - docs/spec-reference.md
  - Project:
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs/architecture.md
      - docs/testing.md
