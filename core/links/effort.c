#include "core/links/effort.h"

#include "core/base/util.h"
#include "core/links/hiding.h"

// A graph of any size may read the first, and a large one the second for each entry of its lists. The third is for a
// vertex: raising it from 30,000 to 90,000 added under 1% to recall on dense graphs and cost as much on Gowalla, and
// 18,000 cost Gowalla under 1%.
static const double WORK_IN_ALL = 1.6e9, WORK_PER_ENTRY = 90, MOST_WORK = 21000;

// With this much for a vertex, the costlier signals take no longer than the walk does.
static const double AMPLE_WORK = 8000;

// EASE gained nothing on graphs of mean degree 4 to 9, and 1 to 10% on those from 17 up. An inverse of 2,048 rows takes
// a fifth of a second; 1,024 lost 1% of recall.
static const double DENSE_DEGREE = 12, VERY_DENSE_DEGREE = 50;
enum { MOST_REGRESSED = 2048 };

// Up to this many vertices, learning takes most of the time anyway. On a larger graph EASE covers too few of them to
// help, unless it is very dense.
enum { SMALL_GRAPH = 20000 };

Effort effort_for(LinkShape shape, uint32_t k) {
    double vertices = (double)MAX(shape.vertices, 1), degree = 2 * (double)shape.edges / vertices;
    double work = MIN(MAX(WORK_IN_ALL / vertices, WORK_PER_ENTRY * degree), MOST_WORK);
    bool ample = work >= AMPLE_WORK;
    bool regress = ample && degree >= (vertices <= SMALL_GRAPH ? DENSE_DEGREE : VERY_DENSE_DEGREE);
    return (Effort){.work = (size_t)work,
                    .candidates = MIN(MAX(ample ? 200 : 64, 3 * k), MAX_CANDIDATES),
                    .ample = ample,
                    .regressed = regress ? MIN(shape.vertices, MOST_REGRESSED) : 0,
                    .lessons = MIN(FOLDS * shape.vertices, MOST_LESSONS),
                    .nets = !ample                    ? 1
                            : vertices <= SMALL_GRAPH ? MAX_NETS
                                                      : 2};
}
