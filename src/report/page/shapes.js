/* Triangles for each kind of shape: a position and a normal for every corner. */
/* exported shapeCorners, sphereCorners, boxCorners */

const SEGMENTS_ROUND = 20;
const RINGS_PER_CAP = 6;

/**
 * Turns an outline about Y.
 * @param {number[][]} outline radius, height, and the normal's outward and upward parts
 * @returns {number[]}
 */
function latheCorners(outline) {
    const corners = [];
    for (let ring = 0; ring + 1 < outline.length; ring++)
        for (let segment = 0; segment < SEGMENTS_ROUND; segment++)
            for (const [up, round] of [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]]) {
                const [radius, height, outward, upward] = outline[ring + up];
                const angle = 2 * Math.PI * (segment + round) / SEGMENTS_ROUND;
                const x = Math.cos(angle), z = Math.sin(angle);
                corners.push(radius * x, height, radius * z, outward * x, upward, outward * z);
            }
    return corners;
}

/** @param {number} radius @param {number} [length] between the centres of a capsule @returns {number[]} */
function sphereCorners(radius, length = 0) {
    const outline = [];
    for (const cap of [-1, 1])
        for (let ring = 0; ring <= RINGS_PER_CAP; ring++) {
            const angle = (ring / RINGS_PER_CAP + (cap - 1) / 2) * Math.PI / 2;
            const outward = Math.cos(angle), upward = Math.sin(angle);
            outline.push([radius * outward, radius * upward + cap * length / 2, outward, upward]);
        }
    return latheCorners(outline);
}

/** @param {number[]} size @returns {number[]} */
function boxCorners(size) {
    const corners = [];
    for (let axis = 0; axis < 3; axis++)
        for (const side of [-1, 1])
            for (const [u, v] of [[-1, -1], [1, -1], [1, 1], [-1, -1], [1, 1], [-1, 1]]) {
                const signs = [0, 1, 2].map((i) => [side, u * side, v][(i - axis + 3) % 3]);
                corners.push(...signs.map((sign, i) => sign * size[i] / 2), ...[0, 1, 2].map((i) => i === axis ? side : 0));
            }
    return corners;
}

/** @param {string} triangles @returns {number[]} */
function meshCorners(triangles) {
    const points = decodeValues(triangles, 3).map((value) => value * POSITION_UNIT_M), corners = [];
    for (let first = 0; first + 9 <= points.length; first += 9) {
        const [u, v] = [3, 6].map((corner) => [0, 1, 2].map((i) => points[first + corner + i] - points[first + i]));
        const normal = [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]];
        const length = Math.hypot(...normal) || 1;
        for (const corner of [0, 3, 6])
            corners.push(...points.slice(first + corner, first + corner + 3), ...normal.map((part) => part / length));
    }
    return corners;
}

/** @param {Shape} shape @returns {number[]} */
function shapeCorners({kind, radius, length, size, triangles}) {
    const half = length / 2;
    if (kind === "box") return boxCorners(size);
    if (kind === "mesh") return meshCorners(triangles);
    if (kind !== "cylinder") return sphereCorners(radius, kind === "capsule" ? length : 0);
    return latheCorners([[0, -half, 0, -1], [radius, -half, 0, -1], [radius, -half, 1, 0], [radius, half, 1, 0],
                         [radius, half, 0, 1], [0, half, 0, 1]]);
}
