// Beside Rapier: Sinew keeps a copy of each of its bodies, and takes over those that a character touches.
import type * as Rapier from "@dimforge/rapier3d-compat";

import type { BodyDef, BodyId, HostBody, Motion, Pose, ShapeDef, Vec3 } from "./api.js";
import type { World } from "./world.js";

/** Bodies this near a character are reported. It allows for 0.5 m in a frame. */
const REACH_M = 2.5;
const CONE_SIDES = 16;
// Rapier's ShapeType. Its rounded shapes have the same fields, and a border.
const [BALL, CUBOID, CAPSULE, TRIANGLE, TRI_MESH, HEIGHT_FIELD, COMPOUND, POLYHEDRON, CYLINDER, CONE] = [0, 1, 2, 5, 6, 7, 8, 9, 10, 11];
const [ROUND_CUBOID, ROUND_TRIANGLE, ROUND_CYLINDER, ROUND_CONE, ROUND_POLYHEDRON, HALF_SPACE] = [12, 13, 14, 15, 16, 17];

type AnyShape = Omit<Rapier.Cuboid, "type"> & Omit<Rapier.RoundCylinder, "type"> & Omit<Rapier.TriMesh, "type" | "flags"> &
    Omit<Rapier.Heightfield, "type" | "flags"> & Omit<Rapier.Triangle, "type"> & Omit<Rapier.HalfSpace, "type"> & Omit<Rapier.Compound, "type" | "flags">;

function convertHeights({ nrows, ncols, heights, scale }: AnyShape): ShapeDef {
    // Rapier counts cells, and keeps the heights column by column.
    const rowCount = nrows + 1, columnCount = ncols + 1;
    const byRow = Array.from(heights, (_, i) => heights[(i % columnCount) * rowCount + Math.floor(i / columnCount)] * scale.y);
    return { kind: "heightField", size: scale, heights: byRow, rowCount, columnCount };
}

function convertShape(given: Rapier.Shape, pose: Pose): ShapeDef | undefined {
    const shape = given as unknown as AnyShape, border = shape.borderRadius ?? 0, { radius, halfHeight, halfExtents: half } = shape;
    switch (given.type as number) {
        case BALL: return { kind: "sphere", radius, pose };
        case CUBOID: case ROUND_CUBOID:
            return { kind: "box", size: { x: 2 * (half.x + border), y: 2 * (half.y + border), z: 2 * (half.z + border) }, pose };
        case CAPSULE: return { kind: "capsule", radius, height: 2 * (halfHeight + radius), pose };
        case CYLINDER: case ROUND_CYLINDER: return { kind: "cylinder", radius: radius + border, height: 2 * (halfHeight + border), pose };
        case CONE: case ROUND_CONE: {
            const rim = Array.from({ length: CONE_SIDES }, (_, i) => (2 * Math.PI * i) / CONE_SIDES)
                .map((angle) => ({ x: (radius + border) * Math.cos(angle), y: -halfHeight - border, z: (radius + border) * Math.sin(angle) }));
            return { kind: "hull", points: [...rim, { x: 0, y: halfHeight + border, z: 0 }], pose };
        }
        case POLYHEDRON: case ROUND_POLYHEDRON: return { kind: "hull", points: shape.vertices, pose };
        case TRIANGLE: case ROUND_TRIANGLE: return { kind: "mesh", points: [shape.a, shape.b, shape.c], pose };
        case TRI_MESH: return { kind: "mesh", points: shape.vertices, indices: shape.indices, pose };
        case HEIGHT_FIELD: return { ...convertHeights(shape), pose };
        case HALF_SPACE: {
            const { x, y, z } = shape.normal, w = Math.hypot(x, y, z) + y;
            return { kind: "compound", children: [{ kind: "plane", pose: { rotation: w > 1e-9 ? { x: z, y: 0, z: -x, w } : { x: 1, y: 0, z: 0, w: 0 } } }], pose };
        }
        case COMPOUND:
            return { kind: "compound", pose, children: shape.shapes.flatMap((part, i) => convertShape(part, { position: shape.positions[i], rotation: shape.rotations[i] }) ?? []) };
        default: return undefined;
    }
}

function poseOf(thing: Rapier.RigidBody | Rapier.Collider): Pose {
    return { position: thing.translation(), rotation: thing.rotation() };
}

function motionOf(body: Rapier.RigidBody): Motion {
    return body.isDynamic() ? "dynamic" : body.isFixed() ? "static" : "kinematic";
}

interface Mirror {
    /** A rigid body, or a collider that has none. */
    source: Rapier.RigidBody | Rapier.Collider;
    copy: BodyId;
    /** While Sinew has taken it: its own gravity scale. */
    gravityScale?: number;
}

export interface RapierOptions {
    /** Hears of a shape that cannot be mirrored. The default is console.warn. */
    onWarning?: (message: string) => void;
}

/** Call `step` just before each of Rapier's own. Bodies are mirrored as they come near a character. */
export class RapierHost {
    readonly #mirrors = new Map<Mirror["source"], Mirror | undefined>();
    readonly #taken = new Set<Mirror>();

    constructor(readonly world: World, readonly rapier: Rapier.World, readonly options: RapierOptions = {}) {}

    /** Sinew's copy, to give it grips or a joint. Undefined where it has no solid collider. */
    copyOf(source: Rapier.RigidBody | Rapier.Collider): BodyId | undefined {
        return this.#mirror(source)?.copy;
    }

    /** The reverse, for what an event or a hand names. */
    sourceOf(body: BodyId): Rapier.RigidBody | Rapier.Collider | undefined {
        return [...this.#mirrors.values()].find((mirror) => mirror?.copy.slot === body.slot && mirror.copy.generation === body.generation)?.source;
    }

    /** After you change a body's colliders, mass or type. A hand lets go of it. */
    refresh(source: Rapier.RigidBody | Rapier.Collider): void {
        const mirror = this.#mirrors.get(source);
        this.#mirrors.delete(source);
        if (!mirror) return;
        if (source.isValid()) this.#handBack(mirror);
        this.#taken.delete(mirror);
        this.world.destroyBody(mirror.copy);
    }

    /** Steps Sinew by Rapier's time step, and passes on what it did to the bodies that it has taken. */
    step(seconds: number = this.rapier.timestep): void {
        for (const source of this.#mirrors.keys()) if (!source.isValid() || !source.isEnabled()) this.refresh(source);
        const near = new Set(this.#taken);
        for (const { min, max } of this.world.readHostRegions(REACH_M)) {
            const mix = (sign: number): Vec3 => ({ x: (max.x + sign * min.x) / 2, y: (max.y + sign * min.y) / 2, z: (max.z + sign * min.z) / 2 });
            const colliders: Rapier.Collider[] = [];
            this.rapier.collidersWithAabbIntersectingAabb(mix(1), mix(-1), (collider) => colliders.push(collider) > 0);
            for (const collider of colliders) {
                const mirror = collider && this.#mirror(collider.parent() ?? collider);
                if (mirror) near.add(mirror);
            }
        }
        const mirrors = [...near], orders = this.world.stepBesideHost(seconds, mirrors.map((mirror) => this.#report(mirror)));
        orders.forEach((order, i) => this.#obey(mirrors[i], order));
    }

    #report({ source, copy }: Mirror): HostBody {
        const moves = "linvel" in source && !source.isFixed();
        return { body: copy, pose: poseOf(source), ...(moves && { velocity: source.linvel(), spin: source.angvel(), asleep: source.isSleeping() }) };
    }

    #obey(mirror: Mirror, { order, pose, velocity, spin }: Required<HostBody>): void {
        const body = mirror.source as Rapier.RigidBody;
        if (order === "keep") return;
        if (order !== "follow") {
            body.setTranslation(pose.position as Vec3, true);
            body.setRotation(pose.rotation as Rapier.Rotation, true);
        }
        body.setLinvel(velocity, true);
        body.setAngvel(spin, true);
        if (order === "resume") return this.#handBack(mirror);
        mirror.gravityScale ??= body.gravityScale();
        body.setGravityScale(0, true);
        this.#taken.add(mirror);
    }

    #handBack(mirror: Mirror): void {
        if (mirror.gravityScale !== undefined) (mirror.source as Rapier.RigidBody).setGravityScale(mirror.gravityScale, true);
        mirror.gravityScale = undefined;
        this.#taken.delete(mirror);
    }

    #mirror(source: Mirror["source"]): Mirror | undefined {
        if (!this.#mirrors.has(source) && source.isEnabled()) {
            const def = this.#describe(source);
            this.#mirrors.set(source, def && { source, copy: this.world.createBody(def) });
        }
        return this.#mirrors.get(source);
    }

    #describe(source: Mirror["source"]): BodyDef | undefined {
        const body = "linvel" in source ? source : undefined, identity = { position: { x: 0, y: 0, z: 0 }, rotation: { x: 0, y: 0, z: 0, w: 1 } };
        const all = body ? Array.from({ length: body.numColliders() }, (_, i) => body.collider(i)) : [source as Rapier.Collider];
        const colliders = all.filter((collider) => !collider.isSensor() && collider.isEnabled());
        const children = colliders.flatMap((collider) => {
            const pose = { position: collider.translationWrtParent() ?? identity.position, rotation: collider.rotationWrtParent() ?? identity.rotation };
            const shape = convertShape(collider.shape, pose);
            if (!shape) (this.options.onWarning ?? console.warn)(`a collider of Rapier's shape type ${collider.shape.type} is not mirrored`);
            return shape ?? [];
        });
        if (children.length === 0) return undefined;
        const groups = colliders[0].collisionGroups(), inertia = body?.principalInertia();
        return {
            shape: { kind: "compound", children }, pose: poseOf(source), motion: body ? motionOf(body) : "static", mirrored: true,
            friction: colliders[0].friction(), restitution: Math.min(colliders[0].restitution(), 1), layers: groups >>> 16, collidesWith: groups & 0xffff,
            ...(body?.isDynamic() && {
                mass: body.mass(), centreOfMass: body.localCom(), hasCentreOfMass: true, gravityScale: body.gravityScale(),
                linearDamping: body.linearDamping(), angularDamping: body.angularDamping(),
                ...(inertia && Math.min(inertia.x, inertia.y, inertia.z) > 0 && { inertia, inertiaAxes: body.principalInertiaLocalFrame() }),
            }),
        };
    }
}
