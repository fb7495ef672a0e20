"""Serve the page: python app.py [--model M] [--host H] [--port P] [--show-examples]"""

import sys

from s2s.cli import build_parser
from s2s.cli.app import open_page, serve
from s2s.errors import S2SError

as_script = __name__ == "__main__"
options = build_parser().parse_args(["app", *sys.argv[1:]] if as_script else ["app"])
try:
    demo = open_page(options)  # Spaces look for this name
    if as_script:
        serve(demo, options)
except S2SError as error:
    sys.exit(f"s2s: {error}")
