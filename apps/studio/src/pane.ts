// One of the views that stand side by side: a floor, a light, props and people.
import * as THREE from "three";
import type { SolvedProp } from "sinew";

import type { Figure } from "./figure.js";
import type { Actor } from "./messages.js";

const SKY = 0xc6d2df, FLOOR_M = 80, SHADOW_REACH_M = 2.5;
const PROP_MATERIAL = new THREE.MeshLambertMaterial({ color: 0x8a6a48, flatShading: true });
// Squares of half a metre, against which a sliding foot shows.
const CHECKS = Object.assign(new THREE.DataTexture(new Uint8Array([255, 232, 232, 255].flatMap((grey) => [grey, grey, grey, 255])), 2, 2),
                             { wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping, repeat: new THREE.Vector2(FLOOR_M, FLOOR_M), needsUpdate: true });
const FLOOR = new THREE.Mesh(new THREE.PlaneGeometry(FLOOR_M, FLOOR_M).rotateX(-Math.PI / 2), new THREE.MeshLambertMaterial({ color: 0xb4bfcb, map: CHECKS }));
const MARK = new THREE.Mesh(new THREE.SphereGeometry(0.09), new THREE.MeshBasicMaterial({ color: 0xff3b2e, transparent: true, opacity: 0.45, depthTest: false }));

function geometryOf({ shape, size, radius, height, points, indices }: SolvedProp): THREE.BufferGeometry {
    if (shape === "box") return new THREE.BoxGeometry(size.x, size.y, size.z);
    if (shape === "sphere") return new THREE.SphereGeometry(radius);
    if (shape === "cylinder") return new THREE.CylinderGeometry(radius, radius, height);
    if (shape === "capsule") return new THREE.CapsuleGeometry(radius, height - 2 * radius);
    return new THREE.BufferGeometry().setAttribute("position", new THREE.Float32BufferAttribute(Array.from(points ?? []), 3)).setIndex(indices ? Array.from(indices) : null);
}

export class Pane {
    readonly scene = new THREE.Scene();
    readonly camera = new THREE.PerspectiveCamera(40, 1, 0.05, 150);
    /** What the camera circles. */
    readonly focus = new THREE.Vector3();
    readonly #sun = Object.assign(new THREE.DirectionalLight(0xffffff, 1.7), { castShadow: true });
    readonly #floor = Object.assign(FLOOR.clone(), { receiveShadow: true });
    readonly #mark = MARK.clone();
    #props: [SolvedProp, THREE.Mesh][] = [];

    constructor(readonly label: string, readonly people: [Figure, Actor?][]) {
        Object.assign(this.#sun.shadow.camera, { left: -SHADOW_REACH_M, right: SHADOW_REACH_M, top: SHADOW_REACH_M, bottom: -SHADOW_REACH_M, far: 20 });
        this.scene.background = new THREE.Color(SKY);
        this.scene.fog = new THREE.Fog(SKY, 6, 22);
        this.scene.add(new THREE.HemisphereLight(0xffffff, 0x8a8f99, 1.7), this.#sun, this.#sun.target, this.#floor, this.#mark, ...people.map(([figure]) => figure));
    }

    /** New motion for the same people. */
    recast(actors: Actor[], props: SolvedProp[]): void {
        actors.forEach((actor, i) => {
            this.people[i][0].rest();
            this.people[i][1] = actor;
        });
        for (const [, mesh] of this.#props) mesh.removeFromParent().geometry.dispose();
        this.#props = props.map((prop) => [prop, Object.assign(new THREE.Mesh(geometryOf(prop), PROP_MATERIAL), { castShadow: true })]);
        for (const [, mesh] of this.#props) this.scene.add(mesh);
    }

    /** `markedBone` gets a red ball. */
    show(seconds: number, markedBone?: string): void {
        for (const [figure, actor] of this.people) if (actor) figure.show(actor.clip, seconds - actor.start);
        const [first, actor] = this.people[0], frame = actor ? Math.max(Math.round((seconds - actor.start) * actor.clip.frameRate), 0) : 0;
        for (const [{ pose: { position: p, rotation: r }, poses }, mesh] of this.#props) {
            const values = poses?.subarray(Math.min(7 * frame, poses.length - 7)) ?? [p.x, p.y, p.z, r.x, r.y, r.z, r.w];
            mesh.position.fromArray(values);
            mesh.quaternion.fromArray(values, 3);
        }
        const hips = this.people.map(([figure]) => figure.placeOf("hips") as THREE.Vector3), { stature } = first.look.model;
        this.focus.copy(hips[0]).lerp(hips[hips.length - 1], 0.5).setY(Math.max(hips[0].y - 0.15 * stature, 0.5 * stature));
        this.#sun.target.position.copy(this.focus);
        this.#sun.position.set(2, 6, 3).add(this.focus);
        this.#floor.position.copy(this.focus).setY(0).round();
        const marked = markedBone ? first.placeOf(markedBone) : undefined;
        this.#mark.visible = marked !== undefined;
        if (marked) this.#mark.position.copy(marked);
    }

    dispose(): void {
        const parts = [this.#sun, ...this.people.map(([figure]) => figure), ...this.#props.map(([, mesh]) => mesh.geometry)];
        for (const part of parts) part.dispose();
    }
}
