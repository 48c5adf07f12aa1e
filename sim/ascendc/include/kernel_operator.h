// The Ascend C API as the simulator offers it. These headers record calls; their meanings are in Python.
#pragma once
#include <cstddef>
#include <cstdint>

#include "ascendsim/keywords.h"
#include "ascendsim/floats.h"

// Replaced, after preprocessing, by those of the instruction table's types and calls that the source names.
ASCENDSIM_TYPES

#include "ascendsim/entry.h"
#include "ascendsim/library.h"
#include "ascendsim/queues.h"
#include "ascendsim/system.h"

ASCENDSIM_CALLS
