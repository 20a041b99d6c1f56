// Plays a .vrma on an avatar in three-vrm, with its normal update, and compares every frame with the same motion as a
// glTF animation of that avatar. Fails where a foot is more than 2 mm off.
// Usage: node tools/js/check-vrma.mjs AVATAR.vrm MOTION.vrma MOTION.glb
import { readFileSync } from "node:fs";
import { AnimationMixer, LoopOnce, Texture, Vector3 } from "three";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { VRMLoaderPlugin, VRMUtils } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin, VRMLookAtQuaternionProxy } from "@pixiv/three-vrm-animation";

const MOST_FOOT_MM = 2;

/** @param {string} path */
function load(path) {
  const loader = new GLTFLoader();
  // Node cannot decode images.
  loader.register((parser) => {
    parser.loadTextureImage = async () => new Texture();
    return { name: "no images" };
  });
  loader.register((parser) => new VRMLoaderPlugin(parser));
  loader.register((parser) => new VRMAnimationLoaderPlugin(parser));
  return loader.parseAsync(new Uint8Array(readFileSync(path)).buffer, "");
}

/**
 * @param {import("three").Object3D} scene
 * @param {import("three").AnimationClip} clip
 */
function play(scene, clip) {
  const mixer = new AnimationMixer(scene);
  const action = mixer.clipAction(clip).setLoop(LoopOnce, 1).play();
  action.clampWhenFinished = true;
  return mixer;
}

const [avatar, motion, plain] = await Promise.all(process.argv.slice(2, 5).map(load));
/** @type {import("@pixiv/three-vrm").VRM[]} */
const [vrm, reference] = [avatar.userData.vrm, plain.userData.vrm];
VRMUtils.rotateVRM0(vrm);
if (vrm.lookAt) vrm.scene.add(Object.assign(new VRMLookAtQuaternionProxy(vrm.lookAt), { name: "lookAt" }));
const clip = createVRMAnimationClip(motion.userData.vrmAnimations[0], vrm);
const mixers = [play(vrm.scene, clip), play(plain.scene, plain.animations[plain.animations.length - 1])];
const names = /** @type {import("@pixiv/three-vrm").VRMHumanBoneName[]} */ (Object.keys(vrm.humanoid.humanBones));
let [feetMm, bonesMm, previous] = [0, 0, 0];
for (const time of clip.tracks[0].times) {
  for (const mixer of mixers) mixer.update(time - previous);
  vrm.update(time - previous);
  previous = time;
  for (const name of names) {
    const [played, meant] = [vrm, reference].map((model) =>
      model.humanoid.getRawBoneNode(name)?.getWorldPosition(new Vector3()),
    );
    const offMm = played && meant ? 1000 * played.distanceTo(meant) : Infinity;
    bonesMm = Math.max(bonesMm, offMm);
    if (/Foot|Toes/.test(name)) feetMm = Math.max(feetMm, offMm);
  }
}
const frames = clip.tracks[0].times.length;
console.log(`${process.argv[3]}: ${frames} frames, feet ${feetMm.toFixed(3)} mm, all bones ${bonesMm.toFixed(3)} mm`);
process.exit(frames > 1 && feetMm <= MOST_FOOT_MM ? 0 : 1);
