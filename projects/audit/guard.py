"""Triggers that keep a table append-only. As a constraint, they are part of their model."""

from typing import Any

from django.db.models import BaseConstraint

_REFUSE = """
    CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        {exception}
        RAISE restrict_violation USING MESSAGE = 'The audit trail is append-only: no ' || TG_OP;
    END $$;
    CREATE TRIGGER {name} BEFORE UPDATE OR TRUNCATE ON {table} EXECUTE FUNCTION {name}();
    CREATE CONSTRAINT TRIGGER {name}_rows AFTER DELETE ON {table} {timing}
        FOR EACH ROW EXECUTE FUNCTION {name}()
"""
# Judged when the transaction commits, so there is no switch that other code could turn.
_OWNER_IS_GONE = """
    IF TG_OP = 'DELETE' THEN
        IF NOT EXISTS (SELECT FROM {table} WHERE id = OLD.{column}) THEN RETURN NULL; END IF;
    END IF;
"""


class AppendOnly(BaseConstraint):
    """No row changes. None goes, except together with the row that its field `owner` names."""

    def __init__(self, *, name: str, owner: str = "") -> None:
        super().__init__(name=name)
        self.owner = owner

    def create_sql(self, model: Any, schema_editor: Any) -> Any:
        exception = timing = ""
        if self.owner:
            field = model._meta.get_field(self.owner)
            owners = field.related_model._meta.db_table
            exception = _OWNER_IS_GONE.format(table=owners, column=field.column)
            timing = "INITIALLY DEFERRED"
        table = model._meta.db_table
        return _REFUSE.format(name=self.name, table=table, exception=exception, timing=timing)

    def constraint_sql(self, model: Any, schema_editor: Any) -> Any:
        """A trigger cannot be part of CREATE TABLE, so it follows."""
        schema_editor.deferred_sql.append(self.create_sql(model, schema_editor))

    def remove_sql(self, model: Any, schema_editor: Any) -> Any:
        return f"DROP FUNCTION {self.name} CASCADE"

    def validate(self, *arguments: Any, **options: Any) -> None:
        """Any new row is allowed."""

    def deconstruct(self) -> Any:
        path, arguments, options = super().deconstruct()
        return path, arguments, {**options, "owner": self.owner}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, AppendOnly) and self.deconstruct() == other.deconstruct()
