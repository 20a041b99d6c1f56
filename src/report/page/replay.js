/* The 3D replay: panels side by side in one WebGL canvas, under one orbit. */
/* exported Replay */

const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 cornerNormal;
uniform vec3 position, eye;
uniform vec4 rotation;
uniform mat3 view;
uniform vec2 zoom;
uniform float flatten;
out vec3 world, normal;
vec3 turn(vec3 v) { return v + 2. * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v); }
void main() {
    world = position + turn(corner);
    world.y = mix(world.y, .002, flatten);
    normal = turn(cornerNormal);
    vec3 seen = (world - eye) * view;
    gl_Position = vec4(seen.xy * zoom, -seen.z - .2, -seen.z);
}`;

const FRAGMENT_SHADER = `#version 300 es
precision highp float;
in vec3 world, normal;
uniform vec3 eye;
uniform vec4 colour;
uniform float flatten, checker;
out vec4 pixel;
void main() {
    vec3 toEye = normalize(eye - world), n = normalize(normal);
    n *= sign(dot(n, toEye));
    float light = mix(.62 + .25 * dot(n, vec3(.32, .9, .3)) + .25 * dot(n, toEye), 1., flatten);
    vec2 cell = floor(world.xz * 2. + .001);
    light -= checker * step(.99, n.y) * .035 * mod(cell.x + cell.y, 2.);
    float haze = smoothstep(10., 70., distance(eye, world));
    pixel = vec4(mix(colour.rgb * light, vec3(.93, .95, .97), haze), colour.a);
}`;

const FOCAL_LENGTH = 2.6;
const NEAREST_START_M = 4;
const MARKER_RADIUS_M = 0.028;
const FLOOR_COLOUR = 0xf4f5f7;
const SHADOW_COLOUR = 0xbfc4cb;
const UPRIGHT = [0, 0, 0, 1];

/**
 * @typedef {{vertices: WebGLVertexArrayObject, buffer: WebGLBuffer, count: number, isIndexed: boolean}} Model
 * @typedef {{shape: Shape, track: Track, model: Model}} Actor
 * @typedef {{yaw: number, pitch: number, distance: number}} Orbit degrees and metres; a distance of 0 fits the figures
 */

class Replay {
    /** @param {HTMLCanvasElement} canvas @param {WebGL2RenderingContext} gl @param {Orbit} orbit */
    constructor(canvas, gl, orbit) {
        this.canvas = canvas;
        this.gl = gl;
        this.orbit = orbit;
        this.pan = [0, 0, 0];
        this.time = 0;
        this.program = this.linkProgram();
        /** @type {Map<string, WebGLUniformLocation | null>} */
        this.uniforms = new Map();
        this.floor = this.upload(boxCorners([200, 0, 200]));
        this.dot = this.upload(sphereCorners(MARKER_RADIUS_M));
        /** @type {Actor[][]} */
        this.casts = report.panels.map((panel) =>
            panel.shapes.map((shape) => ({shape, track: decodeTrack(shape), model: this.upload(shapeCorners(shape))}))
                .sort((a, b) => b.shape.opacity - a.shape.opacity));
        this.skins = report.panels.map((panel) => panel.skins.map((data) => new Skin(data))
            .map((skin) => ({skin, model: this.upload(skin.corners, skin.indices)})));
        this.showsSkins = true;
        this.orbit.distance ||= Math.max(NEAREST_START_M, ...this.casts.map((cast) => 1.25 * FOCAL_LENGTH * this.extent(cast)));
        this.listen();
    }

    /** How far the solid moving shapes reach above or below the focus at first. @param {Actor[]} cast @returns {number} */
    extent(cast) {
        const focus = this.focus(cast);
        const figure = cast.filter(({shape, track}) => shape.kind === "capsule" && track.values.length > POSE_CHANNELS);
        return Math.max(0, ...figure.map(({shape, track}) => Math.abs(poseAt(track, 0).position[1] - focus[1]) + shape.radius));
    }

    /** @param {Element} parent @param {Orbit} orbit @returns {Replay | null} */
    static create(parent, orbit) {
        const stage = addElement(parent, "div", "stage"), canvas = addElement(stage, "canvas");
        const gl = canvas.getContext("webgl2", {alpha: false, preserveDrawingBuffer: true});
        if (!gl) {
            stage.textContent = "The 3D replay needs WebGL 2, which this browser has turned off.";
            return null;
        }
        canvas.title = "Drag to orbit, shift-drag to pan, scroll to zoom";
        const titles = addElement(stage, "div", "titles");
        for (const panel of report.panels) addElement(titles, "span", "", panel.title);
        const replay = new Replay(canvas, gl, orbit);
        if (report.panels.some((panel) => panel.skins.length)) {
            const box = Object.assign(addElement(addElement(stage, "label", "skin", "skin"), "input"), {type: "checkbox", checked: true});
            box.onchange = () => {
                replay.showsSkins = box.checked;
                replay.show(replay.time);
            };
        }
        return replay;
    }

    /** @returns {WebGLProgram} */
    linkProgram() {
        const gl = this.gl, program = gl.createProgram();
        [VERTEX_SHADER, FRAGMENT_SHADER].forEach((source, i) => {
            const shader = /** @type {WebGLShader} */ (gl.createShader(i ? gl.FRAGMENT_SHADER : gl.VERTEX_SHADER));
            gl.shaderSource(shader, source);
            gl.compileShader(shader);
            gl.attachShader(program, shader);
        });
        gl.linkProgram(program);
        gl.useProgram(program);
        gl.enable(gl.BLEND);
        gl.enable(gl.SCISSOR_TEST);
        gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
        gl.clearColor(0.93, 0.95, 0.97, 1);
        return program;
    }

    /** @param {number[] | Float32Array} corners @param {Uint32Array} [indices] @returns {Model} */
    upload(corners, indices) {
        const gl = this.gl, vertices = gl.createVertexArray(), buffer = gl.createBuffer();
        gl.bindVertexArray(vertices);
        gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
        gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(corners), gl.STATIC_DRAW);
        for (const attribute of [0, 1]) {
            gl.enableVertexAttribArray(attribute);
            gl.vertexAttribPointer(attribute, 3, gl.FLOAT, false, 24, 12 * attribute);
        }
        if (indices) {
            gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
            gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.STATIC_DRAW);
        }
        return {vertices, buffer, count: indices?.length ?? corners.length / 6, isIndexed: !!indices};
    }

    /** @returns {void} */
    listen() {
        const {canvas, orbit} = this;
        canvas.onpointerdown = (event) => canvas.setPointerCapture(event.pointerId);
        canvas.onpointermove = (event) => {
            if (!event.buttons) return;
            if (event.shiftKey) {
                const [right, up] = this.axes(), metres = 2 * orbit.distance / FOCAL_LENGTH / canvas.clientHeight;
                this.pan = this.pan.map((at, i) => at + (up[i] * event.movementY - right[i] * event.movementX) * metres);
            } else {
                orbit.yaw -= event.movementX * 0.4;
                orbit.pitch = Math.max(-10, Math.min(89, orbit.pitch + event.movementY * 0.4));
            }
            this.show(this.time);
        };
        canvas.onwheel = (event) => {
            event.preventDefault();
            orbit.distance = Math.max(0.4, Math.min(80, orbit.distance * Math.exp(event.deltaY * 0.001)));
            this.show(this.time);
        };
    }

    /** @returns {number[][]} the camera's right, up and back */
    axes() {
        const yaw = this.orbit.yaw * Math.PI / 180, pitch = this.orbit.pitch * Math.PI / 180;
        const x = Math.sin(yaw), z = Math.cos(yaw), rise = Math.sin(pitch), run = Math.cos(pitch);
        return [[z, 0, -x], [-x * rise, run, -z * rise], [x * run, rise, z * run]];
    }

    /** @param {string} name @returns {WebGLUniformLocation | null} */
    uniform(name) {
        if (!this.uniforms.has(name)) this.uniforms.set(name, this.gl.getUniformLocation(this.program, name));
        return this.uniforms.get(name) ?? null;
    }

    /**
     * @param {Model} model @param {Pose} pose @param {number} colour
     * @param {{opacity?: number, flatten?: boolean, checker?: boolean}} look @returns {void}
     */
    draw(model, pose, colour, {opacity = 1, flatten = false, checker = false}) {
        const gl = this.gl;
        gl.uniform3fv(this.uniform("position"), pose.position);
        gl.uniform4fv(this.uniform("rotation"), pose.rotation);
        gl.uniform4fv(this.uniform("colour"), [...[16, 8, 0].map((shift) => (colour >> shift & 255) / 255), opacity]);
        gl.uniform1f(this.uniform("flatten"), Number(flatten));
        gl.uniform1f(this.uniform("checker"), Number(checker));
        gl.depthMask(opacity === 1);
        gl.bindVertexArray(model.vertices);
        if (model.isIndexed) gl.drawElements(gl.TRIANGLES, model.count, gl.UNSIGNED_INT, 0);
        else gl.drawArrays(gl.TRIANGLES, 0, model.count);
        gl.depthMask(true);
    }

    /** The followed shape, averaged over a second so that the camera does not bob. @param {Actor[]} cast @returns {number[]} */
    focus(cast) {
        const track = cast.find((actor) => actor.shape.followed)?.track;
        if (!track) return [0, 1, 0];
        const places = Array.from({length: 11}, (_, i) => poseAt(track, Math.max(0, this.time + (i - 5) / 10)).position);
        return [0, 1, 2].map((axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length);
    }

    /** @param {Panel} panel @param {number} index @returns {void} */
    drawPanel(panel, index) {
        const gl = this.gl, axes = this.axes(), focus = this.focus(this.casts[index]), origin = {position: [0, 0, 0], rotation: UPRIGHT};
        const cast = this.casts[index].filter(({shape}) => !(shape.underSkin && this.showsSkins));
        const skins = this.showsSkins ? this.skins[index] : [];
        for (const {skin, model} of skins) {
            gl.bindBuffer(gl.ARRAY_BUFFER, model.buffer);
            gl.bufferData(gl.ARRAY_BUFFER, skin.bend(this.time), gl.DYNAMIC_DRAW);
        }
        gl.uniform3fv(this.uniform("eye"), focus.map((at, i) => at + this.pan[i] + axes[2][i] * this.orbit.distance));
        gl.uniformMatrix3fv(this.uniform("view"), false, axes.flat());
        gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
        // The floor hides nothing, so that a foot which sinks into it shows.
        gl.disable(gl.DEPTH_TEST);
        const poses = cast.map((actor) => poseAt(actor.track, this.time));
        if (panel.grid) {
            this.draw(this.floor, {position: [focus[0], -0.001, focus[2]], rotation: UPRIGHT}, FLOOR_COLOUR, {checker: true});
            cast.forEach(({shape, model}, i) => {
                if (shape.opacity === 1 && shape.kind !== "box") this.draw(model, poses[i], SHADOW_COLOUR, {flatten: true});
            });
            for (const {model} of skins) this.draw(model, origin, SHADOW_COLOUR, {flatten: true});
        }
        gl.enable(gl.DEPTH_TEST);
        for (const {skin, model} of skins) this.draw(model, origin, skin.colour, {});
        cast.forEach(({shape, model}, i) =>
            this.draw(model, poses[i], shape.colour, {opacity: shape.opacity, checker: Math.max(...shape.size) > 3}));
        gl.disable(gl.DEPTH_TEST);
        for (const marker of panel.markers)
            if (isWithin(marker, this.time)) this.draw(this.dot, {...marker, rotation: UPRIGHT}, marker.colour, {});
    }

    /** @param {number} time @returns {void} */
    show(time) {
        const {canvas, gl} = this;
        const width = Math.round(canvas.clientWidth * devicePixelRatio), height = Math.round(canvas.clientHeight * devicePixelRatio);
        if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, {width, height});
        this.time = time;
        const panelWidth = Math.ceil(width / report.panels.length);
        gl.uniform2f(this.uniform("zoom"), FOCAL_LENGTH * height / panelWidth, FOCAL_LENGTH);
        report.panels.forEach((panel, i) => {
            gl.viewport(i * panelWidth, 0, panelWidth, height);
            gl.scissor(i * panelWidth, 0, panelWidth, height);
            this.drawPanel(panel, i);
        });
    }
}
