"""A help page for people who don't write Python."""

from collections import defaultdict
from typing import Any, get_args

from typer.core import TyperArgument

from beyondchance.cli.repeated_options import SingleValueCommand
from beyondchance.data.options import Topic

_NAME_WIDTH = 24  # the same under every heading, so that the texts line up


def _shown(argument: TyperArgument) -> str:
    return f"{argument.metavar}{'...' if argument.nargs == -1 else ''}"


class PlainCommand(SingleValueCommand):
    """Shows flags by topic, and an argument as `FILE...` where Typer shows `<list[str]>`."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *(_shown(x) for x in self.params if isinstance(x, TyperArgument))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections = defaultdict(list)
        for parameter in self.get_params(ctx):
            name, text = parameter.get_help_record(ctx) or ("", "")
            if isinstance(parameter, TyperArgument):
                sections["Arguments"].append((_shown(parameter), text))
            else:
                topic = getattr(parameter, "rich_help_panel", None) or "Other options"
                sections[topic].append((name.ljust(_NAME_WIDTH), text))
        for title in sorted(sections, key=("Arguments", *get_args(Topic)).index):
            with formatter.section(title):
                formatter.write_dl(sections[title], col_max=_NAME_WIDTH)
