"""A help page for people who don't write Python."""

from typing import Any

from typer.core import TyperCommand


class PlainCommand(TyperCommand):
    """Shows an argument as `FILE...`, where Typer shows `{FILE}...` and `<list[str]>`."""

    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        pieces = super().collect_usage_pieces(ctx)
        return [piece.replace("{", "").replace("}", "") for piece in pieces]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": [], "Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                name, text = record
                if parameter.param_type_name == "argument":
                    sections["Arguments"].append((name.split()[0], text))
                else:
                    sections["Options"].append((name, text))
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records)
