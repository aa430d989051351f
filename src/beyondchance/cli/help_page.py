"""A help page for people who don't write Python."""

from typing import Any

from typer.core import TyperCommand


def _is_argument(parameter: Any) -> bool:
    return bool(parameter.param_type_name == "argument")


def _shown(argument: Any) -> str:
    return f"{argument.metavar}{'...' if argument.nargs == -1 else ''}"


class PlainCommand(TyperCommand):
    """Shows an argument as `FILE...`, where Typer shows `{FILE}...` and `<list[str]>`."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return ["[OPTIONS]", *map(_shown, filter(_is_argument, self.get_params(ctx)))]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                name, text = record
                if _is_argument(parameter):
                    sections["Arguments"].append((_shown(parameter), text))
                else:
                    sections["Options"].append((name, text))
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)
