// Plays BVH files in three.js, and prints how far it puts any joint from where the format's usual reading does.
// Usage: node tools/js/check-bvh.mjs FILE.bvh...
import { readFileSync } from "node:fs";
import { Matrix4, Vector3 } from "three";
import { BVHLoader } from "three/examples/jsm/loaders/BVHLoader.js";

/** @typedef {{parent: number, offset: number[], channels: string[]}} Joint */

/**
 * Each joint's position in one frame, with position channels in place of the offset.
 * @param {string} text
 * @param {number} frame
 * @returns {Vector3[]}
 */
function usualPositions(text, frame) {
  const lines = text.split(/[\r\n]+/).map((line) => line.trim().split(/\s+/));
  /** @type {Joint[]} */
  const joints = [];
  const open = [-1];
  for (const [key, ...rest] of lines) {
    if (key === "{") open.push(joints.push({ parent: open[open.length - 1], offset: [], channels: [] }) - 1);
    if (key === "}") open.pop();
    if (key === "OFFSET") joints[joints.length - 1].offset = rest.map(Number);
    if (key === "CHANNELS") joints[joints.length - 1].channels = rest.slice(1);
  }
  const values = lines[lines.findIndex(([key]) => key === "Frame") + 1 + frame].map(Number);
  /** @type {Matrix4[]} */
  const world = [];
  for (const { parent, offset, channels } of joints) {
    const local = new Matrix4();
    const position = new Vector3().fromArray(offset);
    for (const channel of channels) {
      const axis = "XYZ".indexOf(channel[0]);
      const value = values.shift() ?? NaN;
      const about = new Vector3().setComponent(axis, 1);
      if (channel.endsWith("position")) position.setComponent(axis, value);
      else local.multiply(new Matrix4().makeRotationAxis(about, (value * Math.PI) / 180));
    }
    world.push(local.setPosition(position).premultiply(world[parent] ?? new Matrix4()));
  }
  return world.map((matrix) => new Vector3().setFromMatrixPosition(matrix));
}

let misplaced = 0;
const paths = process.argv.slice(2);
for (const path of paths) {
  const text = readFileSync(path, "utf8");
  const { skeleton, clip } = new BVHLoader().parse(text);
  const frame = clip.tracks[0].times.length >> 1;
  for (const track of clip.tracks) {
    const bone = skeleton.getBoneByName(track.name.slice(0, track.name.lastIndexOf(".")));
    const part = track.name.endsWith(".position") ? bone?.position : bone?.quaternion;
    part?.fromArray(track.values, frame * track.getValueSize());
  }
  const usual = usualPositions(text, frame);
  const size = Math.max(...usual.map((point) => point.distanceTo(usual[1])));
  const worst = Math.max(...skeleton.bones.map((bone, j) => bone.getWorldPosition(new Vector3()).distanceTo(usual[j])));
  if (worst < 1e-4 * size) continue;
  console.log(`${path}: a joint is off by ${((100 * worst) / size).toFixed(1)}% of the body's size`);
  misplaced++;
}
console.log(`three.js misplaces ${misplaced} of ${paths.length}`);
process.exitCode = misplaced ? 1 : 0;
