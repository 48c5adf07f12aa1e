// Holds the tiling structs of library calls, which come with kernel_operator.h here.
#include "../kernel_operator.h"
