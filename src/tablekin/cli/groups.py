"""How a group of commands lists them, and how it ends when one fails."""

from typing import Any

import click

from tablekin.errors import without_secrets

INTERRUPTED = 130


class Commands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """In the order given, which keeps like ones together, and each with its whole first sentence."""
        with formatter.section("Commands"):
            formatter.write_dl([(name, command.get_short_help_str(200)) for name, command in self.commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except click.ClickException as error:
            # The parser quotes a misplaced argument in its complaint, and that may be an address with a password.
            error.message = without_secrets(error.message)  # type: ignore[misc]
            raise
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)
