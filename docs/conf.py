"""Sphinx's settings for `make docs`. The site works from a folder, and fetches nothing."""

project = html_title = "Limbwise"
extensions = ["myst_parser"]
exclude_patterns = ["generate"]
myst_heading_anchors = 3
highlight_language = "text"
html_theme = "furo"
html_show_copyright = html_show_sourcelink = html_use_index = False
