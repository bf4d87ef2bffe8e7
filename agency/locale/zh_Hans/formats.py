# Django's own Chinese formats leave a long number with no separators.
THOUSAND_SEPARATOR = ","
NUMBER_GROUPING = 3
