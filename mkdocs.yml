site_name: ratecalc
strict: true
exclude_docs: "*.py*"
hooks: [docs/typeset.py]
plugins: [search]

theme:
  name: material
  font: false
  features: [navigation.sections, search.highlight, content.code.copy]
extra_css: [manual.css]

markdown_extensions:
  - tables
  - toc: { permalink: true }
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.arithmatex: { generic: true }

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start: index.md
  - Guide:
      - guide/check.md
      - guide/balance.md
      - guide/tail-bounds.md
      - guide/all-parameters.md
      - guide/derive.md
      - guide/optimal.md
      - guide/explore.md
      - guide/theorems.md
      - guide/complexity.md
      - guide/validate.md
      - guide/runs.md
      - guide/sweep.md
      - guide/slope.md
      - guide/fit.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/json.md
      - reference/formulas.md
      - reference/tables.md
      - reference/formats.md
  - Mathematics:
      - mathematics/results.md
      - mathematics/corrections.md
      - mathematics/explicit.md
      - mathematics/methods.md
      - mathematics/minima.md
      - mathematics/uniform.md
      - mathematics/claims.md
  - measurements.md
  - architecture.md
