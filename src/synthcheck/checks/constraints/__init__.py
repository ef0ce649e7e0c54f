"""The constraints that a user can declare, in SDMetrics' form. No file can make one run code."""

# Importing a class registers it by name.
from synthcheck.checks.constraints import combinations as combinations
from synthcheck.checks.constraints import conditions as conditions
from synthcheck.checks.constraints import families as families
from synthcheck.checks.constraints import formulas as formulas
from synthcheck.checks.constraints import function as function
from synthcheck.checks.constraints import groups as groups
from synthcheck.checks.constraints import numbers as numbers
from synthcheck.checks.constraints import orders as orders
from synthcheck.checks.constraints import references as references
from synthcheck.checks.constraints import sequences as sequences
