#include "server/base/assets.h"

#include <string.h>

const Asset *asset_find(const char *path) {
    const Asset *asset = ASSETS;
    while (asset->path && strcmp(asset->path, path) != 0) {
        asset++;
    }
    return asset->path ? asset : NULL;
}
