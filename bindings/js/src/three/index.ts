export { Avatar } from "./avatar.js";
export { addLevel } from "./level.js";
export { retargetClip } from "./retarget.js";
export type { ClipOptions } from "./retarget.js";
export type { Humanoid, VRMLike } from "./skeleton.js";
export { XRPlayer } from "./xr.js";
export type { XRPlayerOptions } from "./xr.js";
