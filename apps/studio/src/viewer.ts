// The 3D view: the performer, a plain copy and the result side by side; or one skeleton at rest, to pick its joints.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import { make } from "./dom.js";
import { Figure, Look } from "./figure.js";
import type { Actor, Model, Solution } from "./messages.js";
import { Pane } from "./pane.js";

const CLICK_SLOP_PX = 4, PICK_REACH_PX = 14, JOINT_SHARE_OF_STATURE = 0.009;
/** From in front of a person who faces -Z. */
const FIRST_VIEW = new THREE.Vector3(-0.8, 0.5, -2.1);
const LABELS = ["Performer", "Rotations copied", "Contacts kept"];
const BALL = new THREE.SphereGeometry(1, 10, 8);
const [UNMAPPED, MAPPED, CHOSEN] = [0xffffff, 0x1f6fd0, 0xff3b2e].map((color) => new THREE.MeshBasicMaterial({ color, depthTest: false, transparent: true }));

export interface Clicks {
    onFloor(x: number, z: number): void;
    onJoint(joint: number): void;
}

export class Viewer {
    readonly #renderer: THREE.WebGLRenderer;
    /** Its position is each camera's from its focus, for a person of 1 m. */
    readonly #orbit = new THREE.PerspectiveCamera();
    readonly #looks = new Map<string, Look>();
    #panes: Pane[] = [];
    #isPicking = false;
    #size = 1;
    #seconds = 0;
    #markedBone?: string;
    #isDue = false;
    #faced = "";

    constructor(readonly canvas: HTMLCanvasElement, readonly labels: HTMLElement, clicks: Clicks) {
        this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
        this.#renderer.shadowMap.enabled = true;
        this.#orbit.position.copy(FIRST_VIEW);
        const controls = Object.assign(new OrbitControls(this.#orbit, canvas), { enablePan: false, minDistance: 0.3, maxDistance: 12, maxPolarAngle: 1.7 });
        controls.addEventListener("change", () => this.#drawSoon());
        new ResizeObserver(() => this.#drawSoon()).observe(canvas);
        canvas.addEventListener("pointerdown", (down) => canvas.addEventListener("pointerup", (up) => {
            if (Math.hypot(up.clientX - down.clientX, up.clientY - down.clientY) < CLICK_SLOP_PX) this.#click(up, clicks);
        }, { once: true }));
    }

    /** Keeps the models that this solution uses, and lets the others go. */
    learn({ models, performers, results }: Solution): void {
        for (const model of models) if (!this.#looks.has(model.key)) this.#looks.set(model.key, new Look(model, () => this.#drawSoon()));
        for (const [key, look] of this.#looks) {
            if ([...performers, ...results].some((actor) => actor.model === key)) continue;
            look.dispose();
            this.#looks.delete(key);
        }
    }

    modelOf(actor: Actor): Model {
        return this.#lookOf(actor).model;
    }

    showMotion({ performers, copies, results, props }: Solution, isInPlace: boolean): void {
        const casts = [performers, copies, results], looks = casts.map((actors) => actors.map((actor) => this.#lookOf(actor)));
        const isSame = !this.#isPicking && looks.every((own, i) => own.length === this.#panes[i]?.people.length && own.every((look, k) => look === this.#panes[i].people[k][0].look));
        const panes = isSame ? this.#panes : looks.map((own, i) => new Pane(LABELS[i], own.map((look) => [new Figure(look)])));
        panes.forEach((pane, i) => pane.recast(casts[i], isInPlace && casts[i] === results ? [] : props));
        this.#size = Math.max(...[...performers, ...results].map((actor) => this.modelOf(actor).stature)) * (results.length > 1 ? 1.4 : 1);
        if (isSame) this.#drawSoon();
        else this.#setPanes(panes, false);
    }

    showJoints(actor: Actor, chosenJoint: number | undefined): void {
        const figure = new Figure(this.#lookOf(actor)), { bones, stature } = figure.look.model, mapped = Object.values(bones).map((bone) => bone.joint);
        figure.joints.forEach((joint, i) => {
            const ball = new THREE.Mesh(BALL, i === chosenJoint ? CHOSEN : mapped.includes(i) ? MAPPED : UNMAPPED);
            ball.scale.setScalar(JOINT_SHARE_OF_STATURE * stature * (i === chosenJoint ? 1.8 : 1));
            joint.add(ball);
        });
        this.#size = 0.8 * stature;
        this.#setPanes([new Pane("Choose a bone, and click its joint. Blue joints are mapped.", [[figure]])], true);
    }

    clear(): void {
        this.#setPanes([], false);
    }

    seek(seconds: number, markedBone?: string): void {
        this.#seconds = seconds;
        this.#markedBone = markedBone;
        this.#drawSoon();
    }

    /** Where the performer's hips are now. */
    get focus(): THREE.Vector3 {
        return this.#panes[0]?.focus ?? new THREE.Vector3();
    }

    #lookOf(actor: Actor): Look {
        return this.#looks.get(actor.model) as Look;
    }

    #setPanes(panes: Pane[], isPicking: boolean): void {
        const old = this.#panes;
        this.#panes = panes;
        this.#isPicking = isPicking;
        this.labels.replaceChildren(...panes.map((pane) => make("div", {}, pane.label)));
        if (panes[0]) this.#face(panes[0]);
        // Drawn first, so that the shaders which both use are not compiled again.
        this.#draw();
        for (const pane of old) pane.dispose();
    }

    /** A figure that is new is seen from its front. After that the view is the user's. */
    #face(pane: Pane): void {
        const [figure, actor] = pane.people[0], subject = JSON.stringify([!actor, figure.look.model.joints.length, figure.look.model.joints[0]]);
        if (subject === this.#faced) return;
        this.#faced = subject;
        pane.show(this.#seconds);
        const right = (figure.placeOf("rightUpperLeg") as THREE.Vector3).sub(figure.placeOf("leftUpperLeg") as THREE.Vector3);
        this.#orbit.position.copy(FIRST_VIEW).applyAxisAngle(THREE.Object3D.DEFAULT_UP, Math.atan2(-right.z, right.x));
    }

    #drawSoon(): void {
        if (!this.#isDue) requestAnimationFrame(() => this.#isDue && this.#draw());
        this.#isDue = true;
    }

    #draw(): void {
        const renderer = this.#renderer, { clientWidth, clientHeight } = this.canvas, width = clientWidth / this.#panes.length;
        this.#isDue = false;
        if (this.canvas.width !== Math.floor(clientWidth * devicePixelRatio) || this.canvas.height !== Math.floor(clientHeight * devicePixelRatio))
            renderer.setDrawingBufferSize(clientWidth, clientHeight, devicePixelRatio);
        renderer.setScissorTest(true);
        this.#panes.forEach((pane, i) => {
            const { camera } = pane, isLast = i === this.#panes.length - 1;
            pane.show(this.#seconds, isLast && !this.#isPicking ? this.#markedBone : undefined);
            camera.aspect = width / clientHeight;
            camera.position.copy(pane.focus).addScaledVector(this.#orbit.position, this.#size);
            camera.lookAt(pane.focus);
            camera.updateProjectionMatrix();
            renderer.setViewport(i * width, 0, width, clientHeight);
            renderer.setScissor(i * width, 0, width, clientHeight);
            renderer.render(pane.scene, camera);
        });
    }

    #click({ offsetX, offsetY }: PointerEvent, clicks: Clicks): void {
        const width = this.canvas.clientWidth / this.#panes.length, height = this.canvas.clientHeight, pane = this.#panes[Math.floor(offsetX / width)];
        if (!pane) return;
        const pointer = new THREE.Vector2((2 * (offsetX % width)) / width - 1, 1 - (2 * offsetY) / height);
        if (this.#isPicking) {
            const distances = pane.people[0][0].joints.map((joint) => joint.getWorldPosition(new THREE.Vector3()).project(pane.camera))
                .map(({ x, y }) => Math.hypot(((x - pointer.x) * width) / 2, ((y - pointer.y) * height) / 2));
            const nearest = Math.min(...distances);
            if (nearest < PICK_REACH_PX) clicks.onJoint(distances.indexOf(nearest));
            return;
        }
        const caster = new THREE.Raycaster();
        caster.setFromCamera(pointer, pane.camera);
        const point = caster.ray.intersectPlane(new THREE.Plane(THREE.Object3D.DEFAULT_UP, 0), new THREE.Vector3());
        if (point) clicks.onFloor(point.x, point.z);
    }
}
