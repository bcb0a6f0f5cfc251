"""The sizes past which a scenario is refused, all far above what people write."""

from typing import Final

from tickwire.kernel.limits import OverLimit as OverLimit
from tickwire.kernel.limits import check as check

INCLUDE_DEPTH: Final = 32
INCLUDES: Final = 1_000
SECTION_DEPTH: Final = 100
EXPRESSION_DEPTH: Final = 200
VOLATILE_TERMS: Final = 10_000
OBJECT_ITEMS: Final = 500_000
STRING_LENGTH: Final = 16 * 2**20
WILDCARDS_IN_A_NAME: Final = 6
MODULE_DEPTH: Final = 50
VECTOR_SIZE: Final = 250_000
MODULES: Final = 250_000
PARTS: Final = 2_500_000
LOOP_TURNS: Final = 5_000_000
RUNS: Final = 100_000
ITERATION_VARIABLES: Final = 100
VARIABLES_IN_A_LINE: Final = 1_000
EXPANSION: Final = 65_536  # the characters that variables put into one value
NED_FOLDERS: Final = 5_000
