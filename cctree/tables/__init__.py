"""Everything between a user's table and integer codes.

`read_table` turns a source into columns of text, `draft_schema` and `settle_schema` list what they
hold, and `encode` numbers each cell by its place in the schema.
"""

from cctree.drafting import Draft, settle_schema
from cctree.tables.codes import encode, encoder, held_attributes
from cctree.tables.counting import draft_schema, open_counter
from cctree.tables.ids import id_keys
from cctree.tables.labels import as_cells, write_labels
from cctree.tables.reading import read_table
from cctree.tables.schemafile import dump_schema, load_schema
from cctree.tables.table import Table

__all__ = [
    "Draft",
    "Table",
    "as_cells",
    "draft_schema",
    "dump_schema",
    "encode",
    "encoder",
    "held_attributes",
    "id_keys",
    "load_schema",
    "open_counter",
    "read_table",
    "settle_schema",
    "write_labels",
]
