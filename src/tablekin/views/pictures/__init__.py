"""Pictures as inline SVG or HTML, with no script and no style of their own."""
