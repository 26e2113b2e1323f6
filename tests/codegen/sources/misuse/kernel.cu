// A kernel that holds the test's STATEMENT.
#include <atomsmith/atomic.hpp>
namespace as = atomsmith;
__attribute__((global)) void kernel(__int128* wide, int* word, as::lock_table<>* table) { STATEMENT }
