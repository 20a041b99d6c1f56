import { Matrix4, Vector3 } from "three";
import type { InstancedMesh, Mesh, Object3D, SkinnedMesh } from "three";

import type { BodyDef, BodyId, ShapeDef } from "../api.js";
import type { World } from "../world.js";

function describeMesh(mesh: Mesh, matrix: Matrix4): ShapeDef {
    const { index, attributes: { position } } = mesh.geometry, point = new Vector3(), points = new Float64Array(3 * position.count);
    for (let i = 0; i < position.count; i++) point.fromBufferAttribute(position, i).applyMatrix4(matrix).toArray(points, 3 * i);
    // A mirror turns the triangles inside out, and so does reversing their corners.
    const indices = Array.from({ length: index?.count ?? position.count }, (_, i) => index?.getX(i) ?? i);
    return { kind: "mesh", points, indices: matrix.determinant() < 0 ? indices.reverse() : indices };
}

/** Makes a static body of each mesh under `level`, where it is now. Skinned meshes are left out. */
export function addLevel(world: World, level: Object3D, def: BodyDef = {}): BodyId[] {
    level.updateWorldMatrix(true, true);
    const meshes = (level.getObjectsByProperty("isMesh", true) as Mesh[]).filter((mesh) => !(mesh as SkinnedMesh).isSkinnedMesh);
    return meshes.flatMap((mesh) => {
        const instanced = mesh as InstancedMesh;
        const matrices = !instanced.isInstancedMesh ? [mesh.matrixWorld]
            : Array.from({ length: instanced.count }, (_, i) => new Matrix4().fromArray(instanced.instanceMatrix.array, 16 * i).premultiply(mesh.matrixWorld));
        return matrices.map((matrix) => world.createBody({ name: mesh.name || null, shape: describeMesh(mesh, matrix), ...def }));
    });
}
