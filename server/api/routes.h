#pragma once

#include "server/http/route.h"

// Every route; schema/openapi.json describes the same ones.
extern const Route ROUTES[];
