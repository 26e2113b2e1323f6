# yaml-language-server: $schema=../spec.schema.json
#
# Faster ways to update a table in shared memory that the library owns. None replaces an instruction.
version: 2

table_methods:
  two_halves:
    doc: adds the lower half, and then the upper half with the carry
    algorithm: carry
    operations: [add]
    types: [i64, u64]
  overlapped:
    doc: makes the first compare-and-swaps of several updates together
    algorithm: overlap
  two_exchanges:
    doc: swaps a lone update's total out and back in, if the table has many keys
    algorithm: swap
