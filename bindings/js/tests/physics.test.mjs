import assert from "node:assert/strict";
import { test } from "node:test";

import RAPIER from "@dimforge/rapier3d-compat";
import { isSameBody, load, NO_BODY } from "sinew/physics";
import { RapierHost } from "sinew/rapier";

const sinew = await load(), FRAME_S = 1 / 90, FORWARD = { x: Math.SQRT1_2, y: 0, z: 0, w: Math.SQRT1_2 };
const at = (x, y, z) => ({ position: { x, y, z }, rotation: { x: 0, y: 0, z: 0, w: 1 } });
const near = (value, wanted, slack) => assert.ok(Math.abs(value - wanted) <= slack, `${value} is not within ${slack} of ${wanted}`);
const reaching = (y, grip) => ({ head: at(0, 1.638, 0), hands: [at(-0.23, 0.9, -0.08), { ...at(0.28, y, -0.3), rotation: FORWARD }], grips: [0, grip] });

function run(seconds, frame) {
    for (let time = 0; time < seconds; time += FRAME_S) frame(time / seconds);
}

function makeWorld() {
    const world = sinew.createWorld({ onWarning() {} });
    world.addScene({ version: 1, objects: [{ name: "floor", shape: "plane" }, { name: "stand", shape: "box", size: [0.1, 0.96, 0.1], position: [0.2, 0.48, -0.3] }] });
    return world;
}

test("a player lifts a brick, and goes on from a save", () => {
    const world = makeWorld(), avatar = sinew.readBody("lanky"), player = world.createPlayer({ name: "me", avatar }), kinds = new Set();
    const brick = world.createBody({ name: "brick", motion: "dynamic", mass: 2, shape: { size: { x: 0.1, y: 0.1, z: 0.1 } }, pose: at(0.2, 1.01, -0.3) });
    world.setItem(brick, { grips: [{ reach: 0.2 }] });
    player.tune({ jumpHeight: 0.6 });
    run(1.5, (share) => {
        player.setInput(reaching(1.03 + Math.max(0.6 * share - 0.3, 0), Number(share > 0.2)));
        world.step(FRAME_S);
        for (const event of world.readEvents()) kinds.add(event.kind);
    });
    assert.ok(kinds.has("grab") && isSameBody(player.readHand("right").info.held, brick));
    assert.throws(() => sinew.loadWorld(world.toBytes()), /player 'me' was saved with a rig/);
    const twin = sinew.loadWorld(world.toBytes(), { avatars: { me: avatar } });
    avatar.dispose();
    for (const each of [world, twin]) run(0.5, () => each.step(FRAME_S));
    near(world.readBody(brick).pose.position.y, 1.33, 0.02);
    near(twin.readBody(twin.findBody("brick")).pose.position.y, world.readBody(brick).pose.position.y, 1e-4);
    assert.equal(twin.getPlayer(player.id).read().mode, "standing");
    world.dispose();
    assert.throws(() => player.read(), /disposed/);
});

test("strapped-on trackers raise a solid leg", () => {
    const world = makeWorld(), avatar = sinew.readBody("lanky"), player = world.createPlayer({ name: "me", avatar });
    const wearing = (y, z) => ({ ...reaching(1.2, 0), bodyTrackers: [at(0.1, 0.1, 0), at(0, 1, -0.1), { ...at(-0.1, y, z), rotation: FORWARD }] });
    const mounts = sinew.calibrateTrackers(wearing(0.1, 0), { avatar });
    assert.deepEqual(Array.from(mounts.sources).slice(0, 4), [1, 2, 0, -1]);
    player.tune({ solidLegs: true });
    player.setInput(wearing(0.4, -0.3), mounts);
    run(0.2, () => world.step(FRAME_S));
    const height = (name) => world.readBody(world.findBody(name)).pose.position.y;
    near(height("me: left foot") - height("me: right foot"), 0.3, 0.02);
    assert.throws(() => sinew.calibrateTrackers(reaching(1.2, 0)), /no tracker/);
    world.dispose();
});

test("joints, queries and figures work, and a refusal names its cause", () => {
    const world = makeWorld(), bob = world.createBody({ motion: "dynamic", mass: 2, shape: { kind: "sphere", radius: 0.1 }, pose: at(3, 2, 0) });
    const slider = world.createJoint(NO_BODY, bob, { kind: "slider", stiffness: 80, damping: 20 }, at(3, 2, 0));
    world.configureJoint(slider, { rest: 0.25 });
    const figure = world.createFigure({ body: sinew.readBody("adult"), mode: "powered", pose: at(-3, 0, 0) });
    run(2, () => world.step(FRAME_S));
    near(world.readJoint(slider).position, 0.25, 0.005);
    near(world.cast({ from: { x: 3.25, y: 5, z: 0 }, travel: { x: 0, y: -9, z: 0 } }).distance, 2.9, 0.001);
    assert.ok(figure.readPose().pelvis.y > 0.8);
    figure.setMode("limp");
    world.addImpulse(figure.read().bodies[0], { x: 0, y: 0, z: 40 });
    run(3, () => world.step(FRAME_S));
    assert.ok(figure.readPose().pelvis.y < 0.4);
    assert.throws(() => world.createBody({ name: "feather", mass: -1, shape: {} }), /feather.*mass_kg is -1/);
    world.destroyBody(bob);
    assert.throws(() => world.readBody(bob), { status: "staleId" });
});

test("a balanced figure falls, and gets up when it is let", () => {
    const world = makeWorld();
    const figure = world.createFigure({ body: sinew.readBody("adult"), mode: "balanced", pose: at(-3, 0, 0), velocity: { x: 0, y: 0, z: 3 } });
    figure.tune({ getUpDelay: Infinity, getUpFromBack: null });
    figure.tune({ help: 1 });
    figure.steer({ x: 1, y: 0, z: 0 });
    run(4, () => world.step(FRAME_S));
    assert.equal(figure.read().balance, "fallen");
    figure.tune({ getUpDelay: 0 });
    run(7, () => world.step(FRAME_S));
    assert.ok(figure.read().balance === "steady" && figure.readPose().pelvis.y > 0.8);
    assert.throws(() => figure.play(), /no clip/);
});

test("each of Rapier's shapes is mirrored where Rapier has it", async () => {
    await RAPIER.init();
    const rapier = new RAPIER.World({ x: 0, y: -9.81, z: 0 }), world = sinew.createWorld(), host = new RapierHost(world, rapier), { ColliderDesc: Desc } = RAPIER;
    const corners = new Float32Array([-1, 0, -1, -1, 0.5, 2, 2, 0.2, -1, 0, -1, 0]), tilt = { x: 0.1, y: 0.3, z: 0.2, w: Math.sqrt(0.86) };
    const shapes = [Desc.ball(0.5), Desc.cuboid(0.4, 0.2, 0.5), Desc.capsule(0.3, 0.4), Desc.cylinder(0.3, 0.5), Desc.cone(0.3, 0.6), Desc.convexHull(corners),
                    Desc.trimesh(corners, new Uint32Array([0, 1, 2])), Desc.heightfield(1, 2, new Float32Array([0, 0, 0.2, 0.2, 0.9, 0.9]), { x: 2, y: 0.5, z: 3 })];
    const colliders = shapes.map((shape, i) =>
        rapier.createCollider(shape.setRotation(tilt).setTranslation(0.05, 0.1, 0), rapier.createRigidBody(RAPIER.RigidBodyDesc.fixed().setTranslation(9 * i, 0, 0))));
    rapier.step();
    colliders.forEach((collider, i) => {
        const from = { x: 9 * i + 0.15, y: 5, z: 0.1 }, copy = host.copyOf(collider.parent());
        near(world.cast({ from, travel: { x: 0, y: -9, z: 0 } }).distance, collider.castRay(new RAPIER.Ray(from, { x: 0, y: -1, z: 0 }), 9, true), 0.01);
        assert.equal(host.sourceOf(copy), collider.parent());
    });
});

test("a player lifts and drops one of Rapier's crates, which Rapier then removes", async () => {
    await RAPIER.init();
    const rapier = new RAPIER.World({ x: 0, y: -9.81, z: 0 }), world = sinew.createWorld(), host = new RapierHost(world, rapier), player = world.createPlayer();
    rapier.createCollider(RAPIER.ColliderDesc.cuboid(9, 0.5, 9).setTranslation(0, -0.5, 0));
    rapier.createCollider(RAPIER.ColliderDesc.cuboid(0.1, 0.48, 0.1).setTranslation(0.15, 0.48, -0.35));
    const crate = rapier.createRigidBody(RAPIER.RigidBodyDesc.dynamic().setTranslation(0.2, 1.01, -0.3));
    rapier.createCollider(RAPIER.ColliderDesc.cuboid(0.05, 0.05, 0.05).setMass(2), crate);
    rapier.timestep = FRAME_S;
    rapier.step();
    const play = (seconds, input) => run(seconds, (share) => (player.setInput(input(share)), host.step(), rapier.step()));
    play(0.5, (share) => reaching(1.03, Number(share > 0.5)));
    play(1, (share) => reaching(1.03 + 0.3 * Math.min(2 * share, 1), 1));
    near(crate.translation().y, 1.31, 0.01);
    play(1.5, () => ({ ...reaching(1.33, 0), hands: [at(-0.23, 0.9, -0.08), at(0.45, 1.33, -0.2)] }));
    assert.ok(crate.translation().y < 1.03 && crate.gravityScale() === 1);
    const copy = host.copyOf(crate);
    rapier.removeRigidBody(crate);
    play(0.1, () => reaching(1.33, 0));
    assert.throws(() => world.readBody(copy), { status: "staleId" });
    near(player.read().eye.position.y, 1.638, 0.01);
});
