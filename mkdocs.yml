site_name: WordLab
strict: true
use_directory_urls: false  # so that the site also opens from disk
exclude_docs: /hooks/
not_in_nav: /repository/
hooks:
  - docs/hooks/reference.py
  - docs/hooks/repository.py
theme:
  name: readthedocs
  highlightjs: false  # it would be loaded from the network
extra_css: [style.css]
markdown_extensions:
  - codehilite: {guess_lang: false, noclasses: true}
  - toc: {permalink: true}
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Home: index.md
  - tutorial.md
  - Tasks:
      - own-data.md
      - sweeps.md
      - comparing.md
      - sharing.md
      - gpus.md
      - slurm.md
      - lightning.md
      - extending.md
      - teachers.md
  - Papers and results:
      - bertoeic.md
      - beyond-bertoeic.md
      - just-blue.md
      - beyond-just-blue.md
      - speed.md
  - Reference:
      - config.md
      - commands.md
      - api.md
      - files.md
      - augmentation.md
      - run-folder.md
  - Project:
      - architecture.md
      - Changelog: repository/CHANGELOG.md
