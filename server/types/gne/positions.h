// Positions in the embedding, composed from the stored directions and radii.
#pragma once

#include "server/tables/table.h"
#include "server/types/gne/arrays.h"

typedef struct {
    const Hierarchy *tree;
    Embedding embedding;
    Cursor *vertices; // their directions
    size_t dimensions;
    double position[];
} Positions;

// Lasts as long as the table. ERROR_NOT_FOUND if the job made no embedding.
Positions *positions_load(Table *table, Bundle *result, Galaxy *galaxy);

Cell positions_center(Positions *positions, uint32_t community);

// The getter of a column whose context is a Positions.
Cell positions_vertex_cell(const Column *column, Row row);
