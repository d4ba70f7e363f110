#include "core/links/effort.h"

#include "core/base/util.h"
#include "core/links/hiding.h"

// A graph of any size may read the first, and a large one the second for each entry of its lists. Past the third for a
// vertex, recall rose by under 1% on dense graphs and fell on Gowalla, where pruning keeps a walk near home.
static const double WORK_IN_ALL = 2e9, WORK_PER_ENTRY = 120, MOST_WORK = 30000;

// With this much for a vertex, the costlier signals take no longer than the walk does.
static const double AMPLE_WORK = 8000;

// EASE gained nothing on graphs of mean degree 4 to 9, and 2 to 10% on those from 17 up. An inverse of 2,048 rows takes
// a fifth of a second; 1,024 lost 1% of recall.
static const double DENSE_DEGREE = 12, VERY_DENSE_DEGREE = 50;
enum { MOST_REGRESSED = 2048 };

// Up to this many vertices, learning takes most of the time anyway.
enum { SMALL_GRAPH = 20000 };

Effort effort_for(LinkShape shape, uint32_t k) {
    double vertices = (double)MAX(shape.vertices, 1), degree = 2 * (double)shape.edges / vertices;
    double work = MIN(MAX(WORK_IN_ALL / vertices, WORK_PER_ENTRY * degree), MOST_WORK);
    bool ample = work >= AMPLE_WORK;
    size_t regressed = vertices <= SMALL_GRAPH || degree >= VERY_DENSE_DEGREE ? MOST_REGRESSED : MOST_REGRESSED / 2;
    return (Effort){.work = (size_t)work,
                    .candidates = MIN(MAX(ample ? 200 : 64, 3 * k), MAX_CANDIDATES),
                    .local = ample,
                    .regressed = ample && degree >= DENSE_DEGREE ? MIN(shape.vertices, regressed) : 0,
                    .lessons = MIN(FOLDS * shape.vertices, MOST_LESSONS),
                    .nets = !ample                    ? 1
                            : vertices <= SMALL_GRAPH ? MAX_NETS
                                                      : 2};
}
