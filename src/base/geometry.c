#include "base/geometry.h"

snw_quat quat_from_axes(snw_vec3 x, snw_vec3 y, snw_vec3 z) {
    /* Each branch is the quaternion times its largest component, so none loses precision. */
    if (x.x + y.y + z.z > 0)
        return snw_quat_normalize((snw_quat){y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
    if (x.x >= y.y && x.x >= z.z)
        return snw_quat_normalize((snw_quat){1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y});
    if (y.y >= z.z)
        return snw_quat_normalize((snw_quat){x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
    return snw_quat_normalize((snw_quat){z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}
