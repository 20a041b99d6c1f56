// Foot slide, as three.js itself plays a clip. It uses nothing of Sinew's.
import { AnimationMixer, LoopOnce, Vector3 } from "three";

const STILL_M_S = 0.08, LEAST_PLANT_S = 0.15, SETTLING_S = 0.04;

/** For each node, its place in the world in each frame. `onFrame` runs after the mixer. */
export function playPaths(root, clip, nodes, rate, onFrame) {
    const mixer = new AnimationMixer(root), paths = nodes.map(() => []);
    Object.assign(mixer.clipAction(clip).setLoop(LoopOnce, 1).play(), { clampWhenFinished: true });
    for (let frame = 0; frame <= Math.round(clip.duration * rate); frame++) {
        mixer.update(frame ? 1 / rate : 0);
        onFrame?.();
        nodes.forEach((node, i) => paths[i].push(node.getWorldPosition(new Vector3())));
    }
    mixer.stopAllAction();
    return paths;
}

/** The stretches in which the performer's toes are still, without their first and last moments. */
export function findPlants(path, rate, metresPerUnit) {
    const plants = [], reach = Math.ceil(SETTLING_S * rate);
    for (let frame = 0, start = 0; frame <= path.length; frame++) {
        const before = path[frame - reach], after = path[frame + reach];
        if (before && after && (before.distanceTo(after) * metresPerUnit * rate) / (2 * reach) < STILL_M_S) continue;
        if (frame - start > LEAST_PLANT_S * rate) plants.push([start + reach, frame - reach]);
        start = frame + 1;
    }
    return plants;
}

/** For each plant, how far the toes stray along the ground from where it began, in the path's unit. */
export function measureSlides(path, plants) {
    return plants.map(([from, to]) => Math.max(...path.slice(from, to).map(({ x, z }) => Math.hypot(x - path[from].x, z - path[from].z))));
}
