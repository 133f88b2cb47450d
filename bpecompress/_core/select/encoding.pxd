from bpecompress._core.coders.table_codes.table cimport SharedTable
from bpecompress._core.select.history cimport FarPlan
from bpecompress._core.settings cimport Level


cpdef list encode_blocks(raw, Level level, checkpoint=*, SharedTable table=*, FarPlan plan=*)
