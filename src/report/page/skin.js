/* A skinned mesh, bent by its joints into a position and a normal for every vertex. */
/* exported Skin */

const VERTEX_CHANNELS = 14;

class Skin {
    /** @param {SkinData} data */
    constructor({vertices, indices, joints, step, colour}) {
        this.colour = colour;
        this.vertices = decodeValues(vertices, VERTEX_CHANNELS);
        this.indices = new Uint32Array(decodeValues(indices, 1));
        this.tracks = joints.map((poses) => ({step, values: decodeValues(poses, POSE_CHANNELS)}));
        this.corners = new Float32Array(6 * this.vertices.length / VERTEX_CHANNELS);
    }

    /** Three rows of a rotation and a shift. @param {Pose} pose @returns {number[]} */
    static matrixOf({position, rotation: [x, y, z, w]}) {
        return [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), position[0],
                2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), position[1],
                2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), position[2]];
    }

    /** @param {number} time @returns {Float32Array} */
    bend(time) {
        const {vertices: v, corners} = this;
        const matrices = this.tracks.map((track) => track.values.length ? Skin.matrixOf(poseAt(track, time)) : []);
        corners.fill(0);
        for (let at = 0, out = 0; at < v.length; at += VERTEX_CHANNELS, out += 6) {
            const total = v[at + 7] + v[at + 9] + v[at + 11] + v[at + 13];
            for (let k = at + 6; k < at + VERTEX_CHANNELS; k += 2) {
                const m = matrices[v[k]], weight = v[k + 1] / total;
                for (let row = 0, r = 0; weight > 0 && row < 3; row++, r += 4) {
                    const point = (m[r] * v[at] + m[r + 1] * v[at + 1] + m[r + 2] * v[at + 2]) * POSITION_UNIT_M;
                    corners[out + row] += weight * (point + m[r + 3]);
                    corners[out + 3 + row] += weight * (m[r] * v[at + 3] + m[r + 1] * v[at + 4] + m[r + 2] * v[at + 5]);
                }
            }
        }
        return corners;
    }
}
