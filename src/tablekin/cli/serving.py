"""The command that starts the web explorer."""

import importlib.util
import os
import signal
import sys
from contextlib import suppress
from typing import Any

from click import IntRange, command, option

import tablekin as tk
from tablekin.cli import options
from tablekin.cli.output import note

_WEB_EXTRA = ("fastapi", "jinja2", "python_multipart", "uvicorn")


@command
@options.lake_argument
@options.flag("--open", "opens", help="Open the explorer in your browser.")
@option(
    "--host", metavar="ADDRESS", default="127.0.0.1", help="Where to listen. Any address but loopback requires a token."
)
@option("--port", type=IntRange(0, 65535), metavar="NUMBER", help="By default 8642, or a free one if that is taken.")
@option(
    "--allow-host", metavar="NAME", multiple=True, help="Also answer to this name, such as a proxy's; may be repeated."
)
@option("--max-upload", type=IntRange(min=1), metavar="MB", default=100, help="The largest file that may be uploaded.")
@options.judged_lake
def serve(
    lake: str, opens: bool, host: str, port: int | None, allow_host: tuple[str, ...], max_upload: int, **opening: Any
) -> None:
    """Explore a lake in your browser.

    A token is generated where one is required. To choose your own, set TABLEKIN_TOKEN.

    \b
    Example:
      tablekin serve examples/lake --open
    """
    if not all(map(importlib.util.find_spec, _WEB_EXTRA)):
        raise tk.TablekinError("The explorer needs the web extra; install it with: pip install 'tablekin[web]'")
    import webbrowser
    from threading import Thread

    from tablekin.web.served import ServedLake
    from tablekin.web.server import Server, listen
    from tablekin.web.settings import Settings

    # Not an option, since other users of the machine can read a command line.
    own_token = os.environ.get("TABLEKIN_TOKEN") or None
    settings = Settings.chosen(host, own_token, allow_host, max_upload)
    served = ServedLake(lake, **opening)
    if not served.refreshes:
        served.pinned()  # a missing index is reported here, not on the first page
    with listen(settings.host, port) as listener:
        port = listener.getsockname()[1]
        print(settings.address(port) if own_token else settings.entrance(port), flush=True)
        note(f"Exploring {served.location}. Press Ctrl-C to stop.")
        if not settings.is_private:
            note("Anyone with the token can read the whole lake, and the connection is not encrypted.")
        if opens:
            Thread(target=webbrowser.open, args=[settings.entrance(port)], daemon=True).start()
        server = Server(served, settings)
        if sys.platform != "win32" and signal.getsignal(signal.SIGHUP) is signal.SIG_DFL:
            signal.signal(signal.SIGHUP, lambda *_: setattr(server, "should_exit", True))  # so that uploads are removed
        with suppress(KeyboardInterrupt):
            server.run([listener])
