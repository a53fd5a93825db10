"""Everything between a user's table and integer codes.

`read_table` turns a source into columns of text, `draft_schema` and `settle_schema` list what they
hold, and `encode` numbers each cell by its place in the schema.
"""

from cctree.tables.codes import encode, encoder, held_attributes
from cctree.tables.draft import Draft, check_named, draft_schema
from cctree.tables.ids import id_keys
from cctree.tables.labels import as_cells, write_labels
from cctree.tables.notes import drafting_notes
from cctree.tables.partitioned import open_counter
from cctree.tables.rare import fold_rare
from cctree.tables.reading import read_table
from cctree.tables.schemafile import dump_schema, load_schema
from cctree.tables.settle import settle_schema
from cctree.tables.table import Table

__all__ = [
    "Draft",
    "Table",
    "as_cells",
    "check_named",
    "draft_schema",
    "drafting_notes",
    "dump_schema",
    "encode",
    "encoder",
    "fold_rare",
    "held_attributes",
    "id_keys",
    "load_schema",
    "open_counter",
    "read_table",
    "settle_schema",
    "write_labels",
]
