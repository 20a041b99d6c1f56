// A physical player among Rapier's crates. Run it with: npm install sinew three @dimforge/rapier3d-compat vite && npx vite
import RAPIER from "@dimforge/rapier3d-compat";
import { load } from "sinew/physics";
import { RapierHost } from "sinew/rapier";
import { XRPlayer } from "sinew/three";
import * as THREE from "three";
import { VRButton } from "three/addons/webxr/VRButton.js";

const LONGEST_FRAME_S = 0.05;
const [sinew] = await Promise.all([load(), RAPIER.init()]);

const renderer = new THREE.WebGLRenderer({ antialias: true }), scene = new THREE.Scene();
const camera = new THREE.PerspectiveCamera(70, innerWidth / innerHeight, 0.05, 100), cameraRig = new THREE.Group().add(camera);
renderer.setSize(innerWidth, innerHeight);
renderer.xr.enabled = true;
document.body.append(renderer.domElement, VRButton.createButton(renderer));
camera.position.y = 1.6;
scene.background = new THREE.Color(0xc6d2df);
scene.add(cameraRig, new THREE.HemisphereLight(0xffffff, 0x554433, 2.5));

const rapier = new RAPIER.World({ x: 0, y: -9.81, z: 0 });
const boxes = new Map<RAPIER.RigidBody, THREE.Mesh>();

function addBox(size: THREE.Vector3Tuple, position: THREE.Vector3Tuple, color: number, mass?: number): RAPIER.RigidBody {
    const body = rapier.createRigidBody((mass ? RAPIER.RigidBodyDesc.dynamic() : RAPIER.RigidBodyDesc.fixed()).setTranslation(...position));
    rapier.createCollider(RAPIER.ColliderDesc.cuboid(size[0] / 2, size[1] / 2, size[2] / 2).setMass(mass ?? 0), body);
    const mesh = new THREE.Mesh(new THREE.BoxGeometry(...size), new THREE.MeshLambertMaterial({ color }));
    boxes.set(body, mesh);
    scene.add(mesh);
    return body;
}

addBox([20, 1, 20], [0, -0.5, 0], 0x7d8a72);
addBox([1.4, 0.9, 0.5], [0, 0.45, -0.6], 0x8a6a48);
const crates = [1, 3, 12].map((mass, i) => addBox([0.16, 0.16, 0.16], [0.3 * (i - 1), 0.98, -0.47], 0xc8a060, mass));
rapier.step();

const world = sinew.createWorld(), host = new RapierHost(world, rapier), player = new XRPlayer(world, { cameraRig });
// With an avatar, give XRPlayer `avatar: new Avatar(sinew, gltf.scene)` in place of these.
const palms = [0, 1].map(() => new THREE.Mesh(new THREE.BoxGeometry(0.03, 0.1, 0.08), new THREE.MeshLambertMaterial({ color: 0xe0b090 })));
scene.add(...palms);

let lastMs: number | undefined;
renderer.setAnimationLoop((nowMs, frame) => {
    rapier.timestep = THREE.MathUtils.clamp((nowMs - (lastMs ?? nowMs)) / 1000, 0.001, LONGEST_FRAME_S);
    lastMs = nowMs;
    player.readInput(frame, renderer.xr.getReferenceSpace());
    host.step();
    rapier.step();
    player.show().hands.forEach(({ palm }, side) => {
        palms[side].position.copy(palm.position);
        palms[side].quaternion.copy(palm.rotation);
    });
    for (const [body, mesh] of boxes) {
        mesh.position.copy(body.translation());
        mesh.quaternion.copy(body.rotation());
    }
    renderer.render(scene, camera);
});

// To look at from the browser's console.
Object.assign(globalThis, { example: { world, player, crates, cameraRig } });
