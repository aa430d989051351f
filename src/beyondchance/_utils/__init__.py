"""What every layer uses. The most common names are here too; none of them loads NumPy."""

from beyondchance._utils.errors import InputError
from beyondchance._utils.extras import need
from beyondchance._utils.findings import Finding
from beyondchance._utils.lazy import pl
from beyondchance._utils.messages import (
    class_name,
    in_sentence,
    join,
    listing,
    option,
    p_value,
    percent,
    plural,
    printable,
    quote,
    suggestion,
)
from beyondchance._utils.pickling import public
