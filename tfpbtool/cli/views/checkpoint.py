"""The variables of a checkpoint."""

from collections.abc import Iterator, Sequence

from tfpbtool.cli.output import figures
from tfpbtool.cli.output.screen import Screen
from tfpbtool.cli.output.tables import Column
from tfpbtool.cli.output.view import Row, SummaryView
from tfpbtool.errors import plural
from tfpbtool.kinds.checkpoint.index import Index, Variable
from tfpbtool.schema.dtypes import format_typed_shape

_USUAL_ENDING = "/.ATTRIBUTES/VARIABLE_VALUE"


def make_variable_row(variable: Variable) -> Row:
    return {
        "name": variable.name,
        "dtype": variable.dtype,
        "shape": list(variable.shape),
        "size": variable.size,
        "slices": len(variable.pieces),
    }


def summarise_variables(variables: Sequence[Variable]) -> str:
    values = plural(sum(variable.count_of_values for variable in variables), "value")
    size = figures.format_size(sum(variable.size for variable in variables))
    return f"{len(variables):,}, with {values} in {size}"


class IndexView(SummaryView[Index]):
    """The output of `show` on a checkpoint: its variables."""

    def iter_rows(self) -> Iterator[Row]:
        return map(make_variable_row, self.result.variables)

    def as_object(self) -> Row:
        index = self.result
        return {
            "file": index.file,
            "shards": index.shard_count,
            "variables": list(self.iter_rows()),
        }

    def for_people(self, screen: Screen) -> None:
        variables = self.result.variables
        screen.say((self.result.file, "bold"), ": checkpoint")
        shards = f"{self.result.shard_count:,}"
        screen.print_facts([("variables", summarise_variables(variables)), ("shards", shards)])
        screen.say()
        columns: list[Column[Variable]] = [
            Column("variable", _shorten_name, "cyan", folds=True),
            Column("dtype", lambda variable: variable.dtype),
            Column("shape", lambda variable: format_typed_shape("", variable.shape)),
            Column("size", lambda variable: figures.format_size(variable.size), right=True),
        ]
        if any(len(variable.pieces) > 1 for variable in variables):
            columns.append(Column("slices", lambda variable: len(variable.pieces), right=True))
        screen.print_table(variables, columns)
        if any(variable.name.endswith(_USUAL_ENDING) for variable in variables):
            screen.say((f"/... stands for {_USUAL_ENDING}", "dim"))


def _shorten_name(variable: Variable) -> str:
    name = variable.name
    return name.removesuffix(_USUAL_ENDING) + "/..." if name.endswith(_USUAL_ENDING) else name
